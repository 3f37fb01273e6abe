// Points that were saved as JSON, by any release's commands or by `octad::compare`.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "study/study.hpp"

namespace octad::microbench {

struct SavedPoint {
  /// Its options, as the command line would give them. Those of `octad::compare` have few.
  std::map<std::string, std::string> options;
  std::string study;
  std::string machine;  ///< With octad's version. It is empty in a file of release 0.1.0.
  Measurement measured;
};

/// Throws an error that names the file if it holds no such points.
std::vector<SavedPoint> load_points(const std::string& path);

/// The options in which the points differ, from the one that changes most slowly.
std::vector<std::string> varied_options(std::span<const SavedPoint> points);
/// Formats a point's values of some options.
std::string options_text(const SavedPoint& point, std::span<const std::string> names);

/// Finds the studies that the points came from. Points that fill no grid get one axis, of their options' text.
std::vector<Study> studies_of(std::span<const SavedPoint> points);

}  // namespace octad::microbench
