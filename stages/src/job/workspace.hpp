#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "algorithms/hash_table.hpp"
#include "algorithms/record_sorter.hpp"
#include "job/job_config.hpp"
#include "memory/staging_area.hpp"
#include "records/chain.hpp"
#include "scheduler/job.hpp"

namespace octad::detail {

/// One worker's scratch memory for the stages after map. It is reused from unit to unit, so it stays in cache.
class Workspace final : public ValueSpool {
 public:
  Workspace(const JobConfig& config, Memory memory);

  std::span<std::byte> grow(std::size_t kept, std::size_t needed) override;
  /// Says how many bytes one key's values can take in the next reduce, so that many values are not moved again and
  /// again as their buffer grows.
  void expect_values(std::size_t bytes) { most_values_ = bytes; }

  /// Turns records in their narrow form back into whole ones, which last until the next call.
  Records widen(std::span<const Slice> narrow);

  // The local store's double buffers. They are empty except in strict emulation.
  [[nodiscard]] DoubleBuffer input() const { return store_ ? store_->input() : DoubleBuffer{}; }
  [[nodiscard]] DoubleBuffer output() const { return store_ ? store_->output() : DoubleBuffer{}; }
  [[nodiscard]] DoubleBuffer sorting() const { return store_ ? store_->sorting() : DoubleBuffer{}; }
  [[nodiscard]] DoubleBuffer merge_input(unsigned side) const {
    return store_ ? store_->merge_input(side) : DoubleBuffer{};
  }

  HashTable table;
  RecordSorter sorter;
  Buffer labels;  ///< Each record's bucket or group.
  Buffer counts;  ///< The size of each bucket or group.
  Buffer rooms;   ///< Where each bucket's next record goes.

 private:
  const JobConfig& config_;
  Memory memory_;
  Buffer widened_;
  Buffer values_;
  std::size_t most_values_ = 0;
  std::optional<StagingArea> store_;
};

/// A job's workspaces, one for each slot. Each is made by the first unit that needs it.
class Workspaces {
 public:
  explicit Workspaces(const JobConfig& config) : config_(config), slots_(config.slots) {}

  Workspace& of(const Unit& unit);
  /// Frees them all. No other unit may be running.
  void clear();

 private:
  const JobConfig& config_;
  std::vector<std::unique_ptr<Workspace>> slots_;
};

}  // namespace octad::detail
