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
  /// Parses "NAME=V1,V2,...".
  static Axis parse(std::string_view text);

  std::string name;
  std::vector<std::string> values;
};

struct Measurement {
  Stats stats{};  ///< The statistics of the median run.
  Trace trace{};
  double least_seconds = 0;
  double most_seconds = 0;
  /// The ends of the *spread*, which leaves out a tenth of the runs at each end, so that more runs tell more.
  double low_seconds = 0;
  double high_seconds = 0;
  unsigned repeats = 0;
  double map_alone_seconds = 0;  ///< The sum of all workers' time in map, in a run that emits nothing.
  std::uint64_t checksum = 0;
  bool verified = false;  ///< Whether every run gave the serial computation's result.
};

/// One workload of a study, and what was measured for it.
struct Point {
  Workload workload;
  std::vector<std::string> values;  ///< The point's value on each axis.
  Measurement measured{};
};

/// A workload at every combination of some axes' values. The last axis varies fastest.
struct Study {
  /// Throws if any point is invalid.
  Study(std::string name, Workload workload, std::vector<Axis> swept);
  /// Makes a study with a further, last axis of the groupings hash, sort and auto.
  static Study comparing(std::string name, const Workload& workload, std::vector<Axis> swept);

  /// Makes a study of points that have been measured already.
  Study(std::string name, std::vector<Axis> swept, std::vector<Point> measured)
      : title(std::move(name)), axes(std::move(swept)), points(std::move(measured)) {}

  std::string title;
  std::string remark;  ///< A sentence that tells the reader what to look for.
  std::string fixed;   ///< The options that all points share.
  Workload base;
  std::vector<Axis> axes;
  std::vector<Point> points;
  bool compares = false;
};

}  // namespace octad::microbench
