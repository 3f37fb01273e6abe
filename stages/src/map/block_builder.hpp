#pragma once

#include <cstddef>

#include "job/block_sink.hpp"
#include "job/job_config.hpp"
#include "job/sequence.hpp"
#include "records/chain.hpp"

namespace octad::detail {

/// The last step of one worker's map output: offers records to the next stage, collects those that it leaves in a
/// block, and passes the block on when it is full.
class BlockBuilder {
 public:
  BlockBuilder(const JobConfig& config, BlockSink& next, Memory memory)
      : config_(config), next_(next), block_(memory, config.shuffles() ? config.shape.record : config.shape.pair) {}

  /// Says which unit the records that follow come from.
  void set_unit(Unit& unit) { unit_ = &unit; }
  [[nodiscard]] Unit& unit() const { return *unit_; }

  /// Takes a batch.
  void write(Records records) { write(records, 0); }
  /// Takes any number of records, a batch at a time. `more_bytes` is how much this worker expects to pass on after
  /// them.
  void write_in_batches(Records records, std::size_t more_bytes = 0);
  /// Passes the block on, however full it is.
  void ship() { ship(block_.take()); }
  /// Passes on a block that was filled elsewhere.
  void ship(Chain block, std::size_t bytes_to_follow = 0);

  /// Where the records belong in the input's order. Each block that is shipped moves it on.
  Sequence sequence{};

 private:
  void write(Records records, std::size_t bytes_to_follow);

  const JobConfig& config_;
  BlockSink& next_;
  Unit* unit_ = nullptr;
  ChainWriter block_;
};

}  // namespace octad::detail
