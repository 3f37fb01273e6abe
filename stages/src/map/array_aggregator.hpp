#pragma once

#include <cstddef>
#include <octad/detail/emitter.hpp>

#include "job/job_config.hpp"
#include "map/leftovers.hpp"

namespace octad::detail {

/// Keeps one worker's totals in an array, for a job with `key_range`. It gives `emit` the array at once if that fits
/// the cache. A larger one must first be worth clearing and merging.
class ArrayAggregator {
 public:
  ArrayAggregator(const JobConfig& config, MapOutlet& outlet, Memory memory);

  /// Says how many pairs the worker will emit in all, at least. It is called between calls of the map kernel.
  void expect(std::size_t pairs);
  void drain(Leftovers& leftovers);

 private:
  [[nodiscard]] bool fits(std::size_t bytes) const {
    return keys_ != 0 && keys_ <= bytes / (config_.shape.value_size + 1);
  }

  const JobConfig& config_;
  MapOutlet& outlet_;
  Memory memory_;
  std::size_t keys_;  // 0 in a job that cannot have an array.
  bool may_be_large_ = false;
  DenseTotals totals_;
  Buffer bits_;
  Buffer ring_;
};

}  // namespace octad::detail
