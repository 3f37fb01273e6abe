#pragma once

#include <octad/runtime.hpp>
#include <optional>
#include <span>

#include "io/progress_bar.hpp"
#include "study/study.hpp"
#include "workload/data_set.hpp"

namespace octad::microbench {

/// Measures the points of studies. It reuses the runtime and the input from one point to the next while their options
/// stay the same.
class Bench {
 public:
  explicit Bench(unsigned repeats) : repeats_(repeats) {}

  void measure(std::span<Study> studies);
  /// Runs the workload once. If its input has to be generated, that happens before the clock starts.
  Measurement run_once(const Workload& workload);

 private:
  void measure_in_turn(std::span<Point> points);
  double map_alone_seconds(const Workload& workload);
  Runtime& runtime_for(const Workload& workload);
  const DataSet& data_for(const Workload& workload);

  unsigned repeats_;
  RuntimeOptions runtime_options_;
  std::optional<Runtime> runtime_;
  std::optional<DataSet> data_;
  apps::ProgressBar bar_{"measuring"};
  std::size_t runs_done_ = 0;
  std::size_t runs_due_ = 0;
};

}  // namespace octad::microbench
