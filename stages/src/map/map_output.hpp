#pragma once

#include <cstdint>
#include <octad/detail/function_ref.hpp>
#include <octad/detail/kernels.hpp>
#include <optional>

#include "input/map_sink.hpp"
#include "job/block_sink.hpp"
#include "job/job_config.hpp"
#include "job/job_counters.hpp"
#include "map/array_aggregator.hpp"
#include "map/block_builder.hpp"
#include "map/early_aggregator.hpp"
#include "map/leftovers.hpp"
#include "map/row_aggregator.hpp"
#include "map/run_builder.hpp"
#include "memory/staging_area.hpp"

namespace octad::detail {

/// One worker's end of the map stage. It calls the job's `map`, whose `emit` appends pairs to a small batch. A full
/// batch goes through the `RunBuilder` and the `EarlyAggregator` to the `BlockBuilder`, all inside that call of `emit`.
/// Rows have a batch of their own, which goes to the `RowAggregator`, and an `ArrayAggregator` needs none.
class MapOutput final : public MapOutlet, public MapSink {
 public:
  MapOutput(Job& job, const JobConfig& config, JobCounters& counters, BlockSink& next, Memory memory);

  /// Runs the job's `map`.
  void map(std::size_t feed, std::uint64_t position, const InputRange& range, Unit& unit) override;
  DoubleBuffer* local_store() override { return store_ ? &input_halves_ : nullptr; }
  /// Passes on records that a device has made. In a stable job they belong at `sequence`, which moves past them.
  void adopt(Records records, Sequence& sequence, Unit& unit);
  /// Passes on all that it holds, or leaves it to be folded with what the other workers hold.
  void finish(Leftovers& leftovers, Unit& unit);

  [[nodiscard]] std::uint64_t pairs() const { return batched_pairs_ + direct_pairs; }
  /// Those that the `RunBuilder` took.
  [[nodiscard]] std::uint64_t pairs_in_order() const { return pairs_in_order_; }

 private:
  struct RowBatch final : Outlet {
    explicit RowBatch(MapOutput& output) : owner(output) {}
    bool flush_and_reserve(std::size_t bytes) override;
    void flush();

    MapOutput& owner;
    Buffer buffer;
    std::optional<RowAggregator> aggregator;
  };

  bool flush_and_reserve(std::size_t bytes) override;
  bool reserve_table_entry() override;
  void open_rows(const RowKernels& kernels, const void* job) override;
  void reject_key(std::uint64_t key, bool is_signed) override;
  bool guarded(FunctionRef<void()> action) noexcept;

  Room open_batch(Buffer& buffer, std::size_t record_size, std::size_t bytes);
  void estimate_pairs();
  void flush_batch();
  void drain();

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
  std::uint64_t pairs_in_order_ = 0;
  std::uint64_t pairs_at_flush_ = 0;
  std::uint64_t counted_pairs_ = 0;  // Those that the job's counters have.
  std::size_t expected_pairs_ = 0;   // How many this worker will have emitted in the end, or 0 if that is not known.

  BlockBuilder blocks_;
  ArrayAggregator array_;
  RunBuilder runs_;
  EarlyAggregator early_;
  RowBatch row_batch_{*this};
};

}  // namespace octad::detail
