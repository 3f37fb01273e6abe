#include "map/map_output.hpp"

#include <algorithm>
#include <octad/detail/out_of_memory.hpp>
#include <utility>

#include "job/tuning.hpp"
#include "map/tuning.hpp"
#include "scheduler/scheduler.hpp"

namespace octad::detail {

MapOutput::MapOutput(Job& job, const JobConfig& config, JobCounters& counters, BlockSink& next, Memory memory)
    : job_(job),
      config_(config),
      counters_(counters),
      memory_(memory),
      blocks_(config, next, memory),
      array_(config, *this, memory),
      runs_(config, blocks_, memory),
      early_(config, *this, blocks_, memory) {
  stopped = &job.stop_flag();
  key_range = config.kernels.key_range();
  // A deferred row is overtaken, which a stable job must not allow.
  if (config.shape.adds && !config.options.stable && !config.strict()) rows = &row_batch_;
  if (!config.strict()) return;
  const StagingArea& store = store_.emplace(memory, config.tuning.local_store);
  input_halves_ = store.input();
  output_halves_ = store.output();
}

void MapOutput::map(std::size_t feed, std::uint64_t position, const InputRange& range, Unit& unit) {
  blocks_.set_unit(unit);
  blocks_.sequence = {feed, range.source, position, 0};
  estimate_pairs();
  array_.expect(std::max<std::size_t>(expected_pairs_, pairs()));
  as_user([&] { config_.kernels.map(feed, range, *this); });
  if (config_.options.stable) drain();
}

// A worker that has started late has had less than its share so far, but will have its share of the rest.
void MapOutput::estimate_pairs() {
  const std::uint64_t all = counters_.pairs += pairs() - std::exchange(counted_pairs_, pairs());
  const double mapped = counters_.progress.mapped();
  if (mapped == 0) return;
  const double at_pace = static_cast<double>(std::max(pairs(), all / config_.width)) * (1 - mapped) / mapped;
  expected_pairs_ = pairs() + static_cast<std::size_t>(std::min(at_pace, 1e18));
}

void MapOutput::adopt(Records records, Sequence& sequence, Unit& unit) {
  blocks_.set_unit(unit);
  blocks_.sequence = sequence;
  blocks_.write_in_batches(records);
  if (config_.options.stable) blocks_.ship();
  sequence = blocks_.sequence;
}

void MapOutput::finish(Leftovers& leftovers, Unit& unit) {
  if (job_.stopped()) return;
  blocks_.set_unit(unit);
  row_batch_.flush();
  if (row_batch_.aggregator) row_batch_.aggregator->drain(leftovers);
  array_.drain(leftovers);
  drain();
}

void MapOutput::drain() {
  if (job_.stopped()) return;
  flush_batch();
  runs_.drain();
  early_.drain();
  blocks_.ship();
}

// What `emit` calls runs inside the user's `map`, which may be `noexcept` or swallow exceptions. So a failure there
// stops the job instead of throwing. Returns whether the job goes on.
bool MapOutput::guarded(FunctionRef<void()> action) noexcept {
  try {
    if (!job_.stopped()) action();
  } catch (...) {
    lookup_cache = {};  // The table may have moved.
    job_.scheduler().stop(job_, std::current_exception());
  }
  return !job_.stopped();
}

bool MapOutput::flush_and_reserve(std::size_t bytes) {
  return guarded([&] {
    flush_batch();
    room = open_batch(batch_buffer_, config_.shape.record.size, bytes);
    batch_ = room.records;
  });
}

void MapOutput::open_rows(const RowKernels& kernels, const void* job) {
  const bool opened = guarded([&] {
    row_batch_.aggregator.emplace(config_, RowType{&kernels, job}, blocks_, memory_);
  });
  if (opened) row_kernels = &kernels;
}

bool MapOutput::RowBatch::flush_and_reserve(std::size_t bytes) {
  return owner.guarded([&] {
    flush();
    room = owner.open_batch(buffer, owner.row_kernels->type.size, bytes);
  });
}

void MapOutput::RowBatch::flush() {
  const std::byte* const end = std::exchange(room, {}).records;
  if (aggregator && end != nullptr && end != buffer.data())
    aggregator->add(buffer.data(), static_cast<std::size_t>(end - buffer.data()) / aggregator->row_size());
}

bool MapOutput::reserve_table_entry() {
  return guarded([&] { early_.reserve_entry(); });
}

void MapOutput::reject_key(std::uint64_t key, bool is_signed) {
  guarded([&] { config_.reject_key(key, is_signed); });
}

Room MapOutput::open_batch(Buffer& buffer, std::size_t record_size, std::size_t bytes) {
  if (config_.strict()) require_fit("a record", bytes, output_halves_.half_bytes());
  counters_.expect_record(bytes, config_, job_);
  // A buffer that grew for one long record is not kept for short ones.
  if (buffer.size() > std::max(2 * bytes, config_.tuning.block_bytes)) buffer = {};
  const std::size_t usual =
      std::clamp(tuning::batch_records * record_size, tuning::batch_bytes, tuning::max_batch_bytes);
  const std::span<std::byte> space =
      config_.strict() ? output_halves_.flip() : buffer.scratch<std::byte>(memory_, std::max(bytes, usual));
  return {space.data(), space.data() + space.size()};
}

void MapOutput::flush_batch() {
  const std::size_t count = static_cast<std::size_t>(room.records - batch_) / config_.shape.record.size;
  room = {batch_, batch_};
  if (count == 0) return;
  batched_pairs_ += count;
  const std::size_t emitted = pairs() - std::exchange(pairs_at_flush_, pairs());
  const RunBuilder::Rest rest = runs_.take(batch_, count);
  pairs_in_order_ += count - rest.pairs;
  if (rest.count == 0) return;
  // The table is given only this share of the worker's pairs, and of those to come.
  const std::size_t given = emitted - count + rest.pairs;
  const double share = 1 - static_cast<double>(pairs_in_order_) / static_cast<double>(pairs());
  const auto expected = static_cast<std::size_t>(share * static_cast<double>(expected_pairs_));
  early_.add(batch_, rest.count, given, expected_pairs_ > pairs() ? expected : SIZE_MAX);
}

}  // namespace octad::detail
