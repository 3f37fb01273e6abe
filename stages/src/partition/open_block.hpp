#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "job/block.hpp"
#include "job/classifier.hpp"
#include "job/job_config.hpp"
#include "job/workspace.hpp"
#include "partition/partitioned_sink.hpp"
#include "records/chain.hpp"

namespace octad::detail {

/// A partitioned block that one worker fills straight from its batches, while their records are in L1. That saves a
/// copy and both passes of the counting sort, but the room that each bucket needs has to be forecast. The few records
/// that find their room full go through the counting sort after all.
///
/// It is either open or resting. While it rests, the worker's records go through the counting sort.
class OpenBlock {
 public:
  explicit OpenBlock(const JobConfig& config) : config_(config), resting_bytes_(config.tuning.block_bytes) {}

  [[nodiscard]] bool is_open() const { return block_ != nullptr; }
  /// Counts records that pass it by while it rests, and returns whether it is time to open again.
  bool has_rested(Records records);
  /// Opens it with rooms of the forecast's sizes. If the forecast is empty, it rests again.
  void open(Memory memory);

  void add(Records records, const Classifier& classifier, ChainWriter& missed, Unit& unit);
  /// Whether it should now be sealed or given up.
  [[nodiscard]] bool is_done() const;
  /// Whether sealing it would leave too much of its page unused.
  [[nodiscard]] bool is_sparse() const;
  Block seal(const Unit& unit);
  /// Moves its records to `missed`, and rests, for longer each time in a row that this happens.
  void give_up(ChainWriter& missed, Workspace& workspace);

  Forecast forecast;

 private:
  [[nodiscard]] Records records_of(std::size_t bucket) const;

  const JobConfig& config_;
  std::unique_ptr<Block> block_;
  std::vector<Room> rooms_;
  std::size_t missed_bytes_ = 0;  // The records that found no room, or have no narrow form.
  std::size_t excess_bytes_ = 0;  // The room that the former would have needed.
  std::size_t resting_bytes_;
  std::size_t next_rest_ = 1;  // In blocks.
};

}  // namespace octad::detail
