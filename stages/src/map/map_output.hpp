#pragma once

#include <cstddef>
#include <cstdint>
#include <octad/detail/function_ref.hpp>
#include <octad/detail/kernels.hpp>
#include <optional>

#include "algorithms/hash_table.hpp"
#include "input/map_sink.hpp"
#include "job/block_sink.hpp"
#include "job/job_context.hpp"
#include "map/lookup_cache.hpp"
#include "map/skew_watch.hpp"
#include "map/tuning.hpp"
#include "records/chain.hpp"
#include "result/collector.hpp"

namespace octad::detail {

/// One worker's end of the map stage. Pairs arrive in a small batch, pass through the early table while that reduces
/// them, and leave in blocks.
class MapOutput final : public MapOutlet, public MapSink {
 public:
  /// With no `shuffle`, the pairs are the result.
  MapOutput(JobContext& context, BlockSink* shuffle, Collector& collector, Memory memory);

  /// Runs the job's `map`.
  void map(std::size_t feed, std::uint64_t position, const InputRange& stretch, Unit& unit) override;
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

  void set_up_combining();
  void open_batch(std::size_t bytes);
  void flush_batch();
  void absorb(HashTable& early, Records batch, std::size_t emitted);
  void sift(HashTable& early, std::size_t count, std::size_t emitted);
  bool fails_trial(const HashTable& early);
  void drain_table();
  void write_in_steps(Records records);
  void write(Records records);
  void ship();

  JobContext& context_;
  BlockSink* shuffle_;
  Collector& collector_;
  Memory memory_;
  Unit* unit_ = nullptr;
  Sequence sequence_{};

  std::optional<StagingArea> store_;
  DoubleBuffer input_halves_;
  DoubleBuffer output_halves_;
  Buffer batch_buffer_;
  std::byte* batch_ = nullptr;
  std::uint64_t batched_pairs_ = 0;
  std::uint64_t pairs_at_flush_ = 0;

  Buffer dense_values_;
  Buffer dense_flags_;
  std::optional<HashTable> early_table_;
  std::optional<LookupCache> lookup_cache_;
  std::size_t absorbed_ = 0;         // Since the table was last drained.
  bool tried_ = false;               // Likewise.
  SkewWatch skew_;                   // Likewise.
  std::size_t resting_ = 0;          // Pairs that are still to bypass it.
  std::size_t undrained_bytes_ = 0;  // During `write_in_steps`.
  std::size_t rest_factor_ = tuning::min_rest;

  ChainWriter block_;
};

}  // namespace octad::detail
