#pragma once

#include <cstdint>
#include <octad/detail/function_ref.hpp>
#include <octad/detail/kernels.hpp>
#include <optional>

#include "input/map_sink.hpp"
#include "job/block_sink.hpp"
#include "job/job_config.hpp"
#include "job/job_counters.hpp"
#include "map/block_builder.hpp"
#include "map/early_aggregator.hpp"
#include "memory/staging_area.hpp"

namespace octad::detail {

/// One worker's end of the map stage. It calls the job's `map`, whose `emit` appends pairs to a small batch. A full
/// batch goes through the `EarlyAggregator` to the `BlockBuilder`, all inside that call of `emit`.
class MapOutput final : public MapOutlet, public MapSink {
 public:
  MapOutput(Job& job, const JobConfig& config, JobCounters& counters, BlockSink& next, Memory memory);

  /// Runs the job's `map`.
  void map(std::size_t feed, std::uint64_t position, const InputRange& range, Unit& unit) override;
  DoubleBuffer* local_store() override { return store_ ? &input_halves_ : nullptr; }
  /// Passes on records that a device has made. In a stable job they belong at `sequence`, which moves past them.
  void adopt(Records records, Sequence& sequence, Unit& unit);
  /// Passes on all that it holds.
  void drain(Unit& unit);

  [[nodiscard]] std::uint64_t pairs() const { return batched_pairs_ + direct_pairs; }

 private:
  bool flush_and_reserve(std::size_t bytes) override;
  bool reserve_table_entry() override;
  void reject_key(std::uint64_t key, bool is_signed) override;
  bool guarded(FunctionRef<void()> action) noexcept;

  void open_batch(std::size_t bytes);
  void flush_batch();

  Job& job_;
  const JobConfig& config_;
  JobCounters& counters_;
  Memory memory_;

  std::optional<StagingArea> store_;
  DoubleBuffer input_halves_;
  DoubleBuffer output_halves_;
  Buffer batch_buffer_;
  std::byte* batch_ = nullptr;
  std::uint64_t batched_pairs_ = 0;
  std::uint64_t pairs_at_flush_ = 0;

  BlockBuilder blocks_;
  EarlyAggregator early_;
};

}  // namespace octad::detail
