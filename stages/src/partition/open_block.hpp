#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "algorithms/distinct_sketch.hpp"
#include "job/block.hpp"
#include "job/classifier.hpp"
#include "job/job_context.hpp"
#include "records/chain.hpp"

namespace octad::detail {

/// What the blocks so far say of those to come.
struct Forecast {
  const Classifier* classifier = nullptr;
  std::vector<Block::Start> starts;  ///< Summed over some blocks. Empty until there have been enough.
  DistinctSketch keys;
};

/// A block that one worker's map fills directly, while its records are in L1. That saves a copy and both passes of the
/// counting sort, but each bucket's room has to be forecast. The few records that miss theirs go the ordinary way.
class OpenBlock {
 public:
  explicit OpenBlock(JobContext& context) : context_(context), resting_bytes_(context.tuning.block_bytes) {}

  [[nodiscard]] bool is_open() const { return block_ != nullptr; }
  /// While it is not: whether it is time to try again, now that these records have come.
  bool has_rested(Records records);
  /// Rests instead, if there is no forecast.
  void open(Unit& unit);

  void add(Records records, ChainWriter& missed, Unit& unit);
  [[nodiscard]] bool is_done() const;
  /// Whether sealing it would leave too much of its page unused.
  [[nodiscard]] bool is_sparse() const;
  Block seal(const Unit& unit);
  /// Instead: passes its records on, and rests, for longer each time.
  void give_up(ChainWriter& missed, Unit& unit);

  Forecast forecast;

 private:
  [[nodiscard]] Records records_of(std::size_t bucket) const;

  JobContext& context_;
  std::unique_ptr<Block> block_;
  std::vector<Room> rooms_;
  std::size_t missed_bytes_ = 0;
  std::size_t excess_bytes_ = 0;  // What those would have needed that found no room.
  std::size_t resting_bytes_;
  std::size_t next_rest_ = 1;  // In blocks.
};

}  // namespace octad::detail
