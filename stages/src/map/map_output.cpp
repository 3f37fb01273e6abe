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
      early_(config, *this, blocks_, memory) {
  stopped = &job.stop_flag();
  key_range = config.kernels.key_range();
  if (!config.strict()) return;
  const StagingArea& store = store_.emplace(memory, config.tuning.local_store);
  input_halves_ = store.input();
  output_halves_ = store.output();
}

void MapOutput::map(std::size_t feed, std::uint64_t position, const InputRange& range, Unit& unit) {
  blocks_.set_unit(unit);
  blocks_.sequence = {feed, range.source, position, 0};
  as_user([&] { config_.kernels.map(feed, range, *this); });
  if (config_.options.stable) drain(unit);
}

void MapOutput::adopt(Records records, Sequence& sequence, Unit& unit) {
  blocks_.set_unit(unit);
  blocks_.sequence = sequence;
  blocks_.write_in_batches(records);
  if (config_.options.stable) blocks_.ship();
  sequence = blocks_.sequence;
}

void MapOutput::drain(Unit& unit) {
  if (job_.stopped()) return;
  blocks_.set_unit(unit);
  flush_batch();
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
    open_batch(bytes);
  });
}

bool MapOutput::reserve_table_entry() {
  return guarded([&] { early_.reserve_entry(); });
}

void MapOutput::reject_key(std::uint64_t key, bool is_signed) {
  guarded([&] { config_.reject_key(key, is_signed); });
}

void MapOutput::open_batch(std::size_t bytes) {
  if (config_.strict()) require_fit("a record", bytes, output_halves_.half_bytes());
  counters_.expect_record(bytes, config_, job_);
  // A buffer that grew for one long record is not kept for short ones.
  if (batch_buffer_.size() > std::max(2 * bytes, config_.tuning.block_bytes)) batch_buffer_ = {};
  const std::size_t usual =
      std::clamp(tuning::batch_records * config_.shape.record.size, tuning::batch_bytes, tuning::max_batch_bytes);
  const std::span<std::byte> space =
      config_.strict() ? output_halves_.flip() : batch_buffer_.scratch<std::byte>(memory_, std::max(bytes, usual));
  batch_ = space.data();
  room = {batch_, batch_ + space.size()};
}

void MapOutput::flush_batch() {
  const std::size_t count = static_cast<std::size_t>(room.records - batch_) / config_.shape.record.size;
  room = {batch_, batch_};
  if (count == 0) return;
  batched_pairs_ += count;
  early_.add(batch_, count, pairs() - std::exchange(pairs_at_flush_, pairs()));
}

}  // namespace octad::detail
