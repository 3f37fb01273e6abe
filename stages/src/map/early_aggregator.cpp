#include "map/early_aggregator.hpp"

#include <algorithm>

#include "job/tuning.hpp"

namespace octad::detail {

EarlyAggregator::EarlyAggregator(const JobConfig& config, MapOutlet& outlet, BlockBuilder& next, Memory memory)
    : config_(config), outlet_(outlet), next_(next) {
  if (state_ == State::off) return;
  if (state_ == State::dense) {
    const std::size_t keys = config.kernels.key_range();
    dense_values_.reserve(memory, keys * config.shape.value_size);
    const std::span present = dense_flags_.scratch<bool>(memory, keys);
    std::ranges::fill(present, false);
    outlet.dense = {dense_values_.data(), present.data(), keys};
    return;
  }
  HashTable& table = table_.emplace(config.kernels, memory, config.seed, HashTable::Keys::copied);
  if (state_ == State::in_place) outlet.table = &table.view();
  // A pair that hits the lookup cache may overtake one that waits in the batch, which a stable job must not allow.
  if (config.shape.lookup_cache && !config.options.stable)
    lookup_cache_.emplace(config.kernels, memory, config.seed, config.tuning.table_bytes);
}

EarlyAggregator::State EarlyAggregator::first_state() const {
  const JobShape& shape = config_.shape;
  if (!shape.combines || config_.options.grouping == Grouping::sort) return State::off;
  // A stable job drains after every unit, which an array would make slow.
  if (shape.dense && !config_.options.stable &&
      config_.kernels.key_range() <= config_.tuning.table_bytes / (shape.value_size + 1)) {
    return State::dense;
  }
  return shape.adds ? State::in_place : State::absorbing;
}

void EarlyAggregator::add(std::byte* batch, std::size_t count, std::size_t emitted) {
  if (table_ && state_ == State::absorbing) return absorb(*table_, {batch, count}, emitted);
  if (table_ && state_ == State::sifting) return sift(*table_, batch, count, emitted);
  if (state_ == State::resting) return rest({batch, count});
  next_.write({batch, count});
}

void EarlyAggregator::reserve_entry() {
  if (!table_) return;
  HashTable& table = *table_;
  // A table grows by doubling, so one that is half as large as it may be is drained instead.
  if (table.bytes() >= config_.tuning.table_bytes / 2) drain(table);
  table.reserve(table.size() + 1);
}

void EarlyAggregator::drain() {
  if (outlet_.dense.size != 0) config_.kernels.drain(outlet_.dense, next_.block());
  if (table_) drain(*table_);
}

void EarlyAggregator::absorb(HashTable& table, Records batch, std::size_t emitted) {
  const std::size_t keys_before = table.size();
  table.absorb(batch);
  const std::size_t new_keys = table.size() - keys_before;
  absorbed_ += emitted;
  if (!config_.options.stable)
    skew_.observe(emitted, new_keys, table.size(), table.bytes() >= config_.tuning.skewed_table_bytes);
  if (skew_.closed()) state_ = State::sifting;
  if (lookup_cache_) outlet_.lookup_cache = lookup_cache_->update(table, {emitted, batch.count, new_keys});

  const bool full = table.bytes() >= config_.tuning.table_bytes;
  if (!full && !fails_trial(table)) return;
  if (absorbed_ >= tuning::min_reduction * table.size()) {
    rest_factor_ = tuning::min_rest;
  } else {  // Probing the table was wasted.
    state_ = State::resting;
    pairs_to_rest_ = rest_factor_ * table.size();
    rest_factor_ = std::min(2 * rest_factor_, tuning::max_rest);
  }
  drain(table);
}

void EarlyAggregator::sift(HashTable& table, std::byte* batch, std::size_t count, std::size_t emitted) {
  const Records missed = table.sift(batch, count);
  skew_.observe(emitted, missed.count, table.size(), true);
  if (!skew_.closed()) state_ = State::absorbing;
  next_.write(missed);
  // The table takes no keys, but the strings of its values can still fill it.
  if (table.bytes() >= config_.tuning.table_bytes) drain(table);
}

void EarlyAggregator::rest(Records batch) {
  pairs_to_rest_ -= std::min(pairs_to_rest_, batch.count);
  if (pairs_to_rest_ == 0) state_ = State::absorbing;
  next_.write(batch);
}

// The trial ends a table early if its keys hardly repeat. But keys that come round in a cycle repeat only later. So
// after one failure, a table fails again only if the partition stage has counted too many distinct keys.
bool EarlyAggregator::fails_trial(const HashTable& table) {
  if (tried_ || table.bytes() < config_.tuning.table_bytes / tuning::trial_fraction) return false;
  tried_ = true;
  if ((absorbed_ - table.size()) * tuning::most_keys_per_repeat >= table.size()) return false;
  return rest_factor_ == tuning::min_rest || next_.next().distinct_keys() > table.size() * tuning::trial_fraction;
}

void EarlyAggregator::drain(HashTable& table) {
  const Records records = table.records();  // Even an empty table is asked, since it throws if its first key was lost.
  if (records.count == 0) return;
  next_.write_in_batches(records);
  table.clear(records.count);
  outlet_.lookup_cache = {};
  if (lookup_cache_) lookup_cache_->clear();
  absorbed_ = 0;
  tried_ = false;
  skew_ = {};
  if (state_ == State::sifting) state_ = State::absorbing;
}

}  // namespace octad::detail
