#pragma once

#include <atomic>
#include <cstddef>
#include <mutex>
#include <octad/detail/function_ref.hpp>
#include <octad/result.hpp>
#include <vector>

#include "job_context.hpp"
#include "rows/chain.hpp"

namespace octad::detail {

/// Gathers the parts of a job's result, in whatever order they are finished.
class Collector {
 public:
  explicit Collector(JobContext& context) : context_(context) {}

  /// Runs the reduce kernel over records whose equal keys are neighbours, and adds what it gives.
  void reduce(const Slices& records, std::size_t bytes, std::size_t bucket, std::size_t part, Unit& unit);
  void add(Chain pairs, std::size_t groups, std::size_t bucket, const Sequence& sequence);

  /// For the progress: how many buckets there are, and that one more is finished.
  void expect(std::size_t buckets) { buckets_ = buckets; }
  void finish_bucket();

  void move_to(ResultData& result, FunctionRef<std::size_t(std::size_t)> partition_of_bucket);

 private:
  struct Part {
    std::size_t bucket = 0;
    Sequence sequence{};
    Chain pairs;
  };

  JobContext& context_;
  std::size_t buckets_ = 1;
  std::atomic<std::size_t> finished_buckets_ = 0;
  std::mutex mutex_;
  std::vector<Part> parts_;
  std::size_t groups_ = 0;
};

}  // namespace octad::detail
