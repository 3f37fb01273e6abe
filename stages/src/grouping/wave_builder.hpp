#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <vector>

#include "job/job_config.hpp"
#include "job/wave.hpp"
#include "support/metered_lock.hpp"

namespace octad::detail {

/// The next wave, while its blocks arrive. Adding a block takes a step for each bucket, so each slot gathers its own,
/// and they are put together only when the wave is cut.
class WaveBuilder {
 public:
  using Starts = std::vector<Block::Start>;

  WaveBuilder(const JobConfig& config, const BucketLayout& layout)
      : config_(config), layout_(layout), parts_(config.slots) {}

  // Many units may call these at once, and while one of them cuts.
  void add(Block block, const Unit& unit);
  void add(std::vector<RunSlice> slices, const Unit& unit);
  /// The summed starts of a sample of the wave's blocks, or null.
  [[nodiscard]] std::shared_ptr<const Starts> sample() const;

  [[nodiscard]] const BucketLayout& layout() const { return layout_; }
  [[nodiscard]] std::size_t count() const { return count_.load(std::memory_order_relaxed); }
  [[nodiscard]] std::size_t bytes() const { return bytes_.load(std::memory_order_relaxed); }

  /// Returns what has been gathered, and begins the next wave.
  std::unique_ptr<Wave> cut();

 private:
  struct alignas(cache_line) Part {
    SpinLock lock;
    std::unique_ptr<Wave> wave OCTAD_GUARDED_BY(lock);
  };

  Wave& wave_of(Part& part) OCTAD_REQUIRES(part.lock);
  void add_to_sample(const Block& block);
  void set_sample(std::shared_ptr<const Starts> starts);

  const JobConfig& config_;
  BucketLayout layout_;
  std::vector<Part> parts_;  // By slot.
  std::atomic<std::size_t> count_ = 0;
  std::atomic<std::size_t> bytes_ = 0;
  std::atomic<std::size_t> blocks_ = 0;
  mutable MeteredLock sample_lock_{SharedLock::wave};
  std::shared_ptr<const Starts> sample_;
};

}  // namespace octad::detail
