#pragma once

#include <string>
#include <vector>

#include "study/study.hpp"

namespace octad::microbench {

/// Rows of cells for people to read. The first row is the heading.
using Table = std::vector<std::vector<std::string>>;

/// Makes a row for each point or, in a comparison, one row for each point's hash, sort and auto.
Table table_of(const Study& study);
std::string aligned(const Table& table);

/// Formats a time in seconds or milliseconds, with about three significant digits.
std::string time_text(double seconds);
/// Formats how far the ends of the spread lie from the median.
std::string spread_of(const Measurement& measured);
/// Describes one point in full: its statistics, its spread, and which stage dominates it.
std::string report_of(const Point& point);

}  // namespace octad::microbench
