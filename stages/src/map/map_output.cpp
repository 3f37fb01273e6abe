#include "map/map_output.hpp"

#include <algorithm>
#include <octad/detail/out_of_memory.hpp>
#include <octad/error.hpp>
#include <string>
#include <utility>

#include "job/tuning.hpp"
#include "map/tuning.hpp"
#include "records/transfer.hpp"
#include "scheduler/scheduler.hpp"

namespace octad::detail {

MapOutput::MapOutput(JobContext& context, BlockSink* shuffle, Collector& collector, Memory memory)
    : context_(context),
      shuffle_(shuffle),
      collector_(collector),
      memory_(memory),
      block_(memory, shuffle != nullptr ? context.shape.record : context.shape.pair) {
  stopped = &context.job.stop_flag();
  key_range = context.kernels.key_range();
  if (context.strict()) {
    const StagingArea& store = store_.emplace(memory, context.tuning.local_store);
    input_halves_ = store.input();
    output_halves_ = store.output();
  }
  if (context.shape.combines && context.options.grouping != Grouping::sort) set_up_combining();
}

void MapOutput::set_up_combining() {
  const JobShape& shape = context_.shape;
  // A stable job drains after every unit, which an array makes slow.
  if (shape.dense && !context_.options.stable && key_range <= context_.tuning.table_bytes / (shape.value_size + 1)) {
    dense_values_.reserve(memory_, key_range * shape.value_size);
    const std::span present = dense_flags_.scratch<bool>(memory_, key_range);
    std::ranges::fill(present, false);
    dense = {dense_values_.data(), present.data(), key_range};
    return;
  }
  HashTable& early = early_table_.emplace(context_.kernels, memory_, context_.seed, HashTable::Keys::copied);
  if (shape.adds) table = &early.view();
  // A pair that takes a shortcut may overtake one that waits in the batch.
  if (shape.lookup_cache && !context_.options.stable)
    lookup_cache_.emplace(context_.kernels, memory_, context_.seed, context_.tuning.table_bytes);
}

void MapOutput::map(std::size_t feed, std::uint64_t position, const InputRange& stretch, Unit& unit) {
  unit_ = &unit;
  sequence_ = {feed, stretch.source, position, 0};
  as_user([&] { context_.kernels.map(feed, stretch, *this); });
  if (context_.options.stable) drain(unit);
}

void MapOutput::adopt(Records records, Sequence& sequence, Unit& unit) {
  unit_ = &unit;
  sequence_ = sequence;
  write_in_steps(records);
  if (context_.options.stable) ship();
  sequence = sequence_;
}

void MapOutput::drain(Unit& unit) {
  if (context_.job.stopped()) return;
  unit_ = &unit;
  flush_batch();
  if (dense.size != 0) context_.kernels.drain(dense, block_);
  if (early_table_) drain_table();
  ship();
}

// These three are called from inside the user's `map`, which may be `noexcept` or swallow exceptions.

bool MapOutput::guarded(FunctionRef<void()> action) noexcept {
  try {
    if (!context_.job.stopped()) action();
  } catch (...) {
    lookup_cache = {};  // The table may have moved.
    context_.job.scheduler().stop(context_.job, std::current_exception());
  }
  return !context_.job.stopped();
}

bool MapOutput::flush_and_reserve(std::size_t bytes) {
  return guarded([&] {
    flush_batch();
    open_batch(bytes);
  });
}

bool MapOutput::reserve_table_entry() {
  return guarded([&] {
    if (!early_table_) return;
    if (early_table_->bytes() >= context_.tuning.table_bytes / 2) drain_table();  // Or it would double.
    early_table_->reserve(early_table_->size() + 1);
  });
}

void MapOutput::reject_key(std::uint64_t key, bool is_signed) {
  guarded([&] { context_.reject_key(key, is_signed); });
}

void MapOutput::open_batch(std::size_t bytes) {
  if (context_.strict()) require_fit("a record", bytes, output_halves_.half_bytes());
  context_.expect_record(bytes);
  if (batch_buffer_.size() > std::max(2 * bytes, context_.tuning.block_bytes)) batch_buffer_ = {};
  const std::size_t usual =
      std::clamp(tuning::batch_records * context_.shape.record.size, tuning::batch_bytes, tuning::max_batch_bytes);
  const std::span<std::byte> space =
      context_.strict() ? output_halves_.flip() : batch_buffer_.scratch<std::byte>(memory_, std::max(bytes, usual));
  batch_ = space.data();
  room = {batch_, batch_ + space.size()};
}

void MapOutput::flush_batch() {
  const Records batch{batch_, static_cast<std::size_t>(room.records - batch_) / context_.shape.record.size};
  room = {batch_, batch_};
  if (batch.count == 0) return;
  batched_pairs_ += batch.count;
  const std::size_t emitted = pairs() - std::exchange(pairs_at_flush_, pairs());
  if (early_table_ && resting_ == 0)
    return skew_.closed() ? sift(*early_table_, batch.count, emitted) : absorb(*early_table_, batch, emitted);
  resting_ -= std::min(resting_, batch.count);
  write(batch);
}

// A full table is drained. If it hardly reduced its pairs, probing it was wasted, and it rests for a while.
void MapOutput::absorb(HashTable& early, Records batch, std::size_t emitted) {
  const std::size_t keys_before = early.size();
  early.absorb(batch);
  const std::size_t new_keys = early.size() - keys_before;
  absorbed_ += emitted;
  if (!context_.options.stable)
    skew_.observe(emitted, new_keys, early.size(), early.bytes() >= context_.tuning.skewed_table_bytes);
  if (lookup_cache_) lookup_cache = lookup_cache_->update(early, {emitted, batch.count, new_keys});
  const bool full = early.bytes() >= context_.tuning.table_bytes;
  if (!full && !fails_trial(early)) return;
  const bool reduced = absorbed_ >= tuning::min_reduction * early.size();
  resting_ = reduced ? 0 : rest_factor_ * early.size();
  rest_factor_ = reduced ? tuning::min_rest : std::min(2 * rest_factor_, tuning::max_rest);
  drain_table();
}

void MapOutput::sift(HashTable& early, std::size_t count, std::size_t emitted) {
  const Records missed = early.sift(batch_, count);
  skew_.observe(emitted, missed.count, early.size(), true);
  write(missed);
  if (early.bytes() >= context_.tuning.table_bytes) drain_table();  // Its values' strings still pile up.
}

// Keys that come round in a cycle repeat only later. So after one failure, it takes the partition stage's count of
// the distinct keys to fail another trial.
bool MapOutput::fails_trial(const HashTable& early) {
  if (tried_ || early.bytes() < context_.tuning.table_bytes / tuning::trial_fraction) return false;
  tried_ = true;
  if ((absorbed_ - early.size()) * tuning::most_keys_per_repeat >= early.size()) return false;
  return rest_factor_ == tuning::min_rest || shuffle_->distinct_keys() > early.size() * tuning::trial_fraction;
}

void MapOutput::drain_table() {
  if (!early_table_) return;
  const Records records = early_table_->records();  // Even if there are none: it throws if a first key was lost.
  if (records.count == 0) return;
  write_in_steps(records);
  early_table_->clear(records.count);
  lookup_cache = {};
  if (lookup_cache_) lookup_cache_->clear();
  tried_ = false;
  skew_ = {};
  absorbed_ = 0;
}

void MapOutput::write_in_steps(Records records) {
  const std::size_t record_size = context_.shape.record.size;
  const std::size_t step = divide_up(tuning::batch_bytes, record_size);
  for (std::size_t first = 0; first < records.count; first += step) {
    undrained_bytes_ = (records.count - first) * record_size;
    write({records.data + first * record_size, std::min(step, records.count - first)});
  }
  undrained_bytes_ = 0;
}

void MapOutput::write(Records records) {
  unit_->moves(records.count * context_.shape.record.size);
  {
    std::optional<Unit::Transfer> timed;
    if (context_.strict()) timed.emplace(*unit_);
    if (shuffle_ != nullptr) {
      shuffle_->accept_batch(records, undrained_bytes_, block_, *unit_);
    } else {
      const Slice slice{records};
      SliceInlet in(std::span(&slice, 1), context_.shape.record.size, *unit_);
      context_.kernels.reduce(in, block_, context_.workspace(*unit_), *stopped);
    }
  }
  // Short of a whole block, so that it still fits one once its buckets are aligned.
  if (block_.bytes() >= context_.tuning.block_bytes - context_.tuning.block_bytes / 16) ship();
}

void MapOutput::ship() {
  Chain block = block_.take();
  if (block.count == 0) return;
  ++sequence_.back();
  if (shuffle_ == nullptr) {
    const std::size_t pairs = block.count;
    return collector_.add(std::move(block), pairs, {.sequence = sequence_}, *unit_);
  }
  shuffle_->accept(std::move(block), sequence_, undrained_bytes_, *unit_);
  Job& job = context_.job;
  while (shuffle_->backed_up() && !job.stopped() && job.run_unit(*unit_, Level::partition)) {
  }
}

}  // namespace octad::detail
