#pragma once

#include <string>
#include <vector>

#include "study/study.hpp"

namespace octad::microbench {

/// Cells for people to read; the first row is the heading.
using Table = std::vector<std::vector<std::string>>;

/// A row for each point or, in a comparison, for each three.
Table table_of(const Study& study);
std::string aligned(const Table& table);

/// With a unit that leaves three digits.
std::string time_text(double seconds);
/// The workload, and what the paper calls it, for a study of one point.
std::string report_of(const Point& point);

}  // namespace octad::microbench
