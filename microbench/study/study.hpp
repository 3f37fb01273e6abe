#pragma once

#include <cstdint>
#include <octad/stats.hpp>
#include <octad/trace.hpp>
#include <span>
#include <string>
#include <vector>

#include "workload/workload.hpp"

namespace octad::microbench {

/// A parameter, and the values that it is swept over.
struct Axis {
  /// From "NAME=V1,V2,...".
  static Axis parse(std::string_view text);

  std::string name;
  std::vector<std::string> values;
};

struct Measurement {
  Stats stats{};  ///< Of the median run.
  Trace trace{};
  double least_seconds = 0;
  double most_seconds = 0;
  unsigned repeats = 0;
  double map_alone_seconds = 0;  ///< Of all workers, in a run of map that emits nothing.
  std::uint64_t checksum = 0;
  bool verified = false;  ///< In every run.
};

struct Point {
  Workload workload;
  std::vector<std::string> values;  ///< One for each axis.
  Measurement measured{};
};

/// A workload at every combination of some axes' values. The last axis varies fastest.
struct Study {
  /// Throws if any point is invalid.
  Study(std::string name, Workload workload, std::vector<Axis> swept);
  /// Adds a last axis of hash, sort and auto.
  static Study comparing(std::string name, const Workload& workload, std::vector<Axis> swept);

  std::string title;
  std::string remark;  ///< What to look for.
  Workload base;
  std::vector<Axis> axes;
  std::vector<Point> points;
  bool compares = false;
};

}  // namespace octad::microbench
