#include "map/early_aggregator.hpp"

#include <algorithm>

#include "job/tuning.hpp"

namespace octad::detail {

EarlyAggregator::EarlyAggregator(const JobConfig& config, MapOutlet& outlet, BlockBuilder& next, Memory memory)
    : config_(config), outlet_(outlet), next_(next) {
  if (state_ == State::off) return;
  HashTable& table = table_.emplace(config.kernels, memory, config.seed, HashTable::Keys::copied);
  if (state_ == State::in_place) outlet.table = &table.view();
  // A pair that hits the lookup cache may overtake one that waits in the batch, which a stable job must not allow.
  if (config.shape.lookup_cache && !config.options.stable)
    lookup_cache_.emplace(config.kernels, memory, config.seed, config.tuning);
}

EarlyAggregator::State EarlyAggregator::first_state() const {
  const JobShape& shape = config_.shape;
  if (!shape.combines || config_.options.grouping == Grouping::sort) return State::off;
  return shape.adds ? State::in_place : State::absorbing;
}

void EarlyAggregator::add(std::byte* batch, std::size_t count, std::size_t emitted, std::size_t expected) {
  if (table_ && state_ == State::absorbing) return absorb(*table_, {batch, count}, emitted, expected);
  if (table_ && state_ == State::sifting) return sift(*table_, batch, count, emitted);
  if (table_ && state_ == State::resting) return rest(*table_, batch, count);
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
  if (table_) drain(*table_);
}

void EarlyAggregator::absorb(HashTable& table, Records batch, std::size_t emitted, std::size_t expected) {
  const std::size_t keys_before = table.size();
  table.absorb(batch);
  const std::size_t new_keys = table.size() - keys_before;
  absorbed_ += emitted;
  if (!config_.options.stable)
    skew_.observe(emitted, new_keys, table.size(), table.bytes() >= config_.tuning.skewed_table_bytes);
  if (skew_.closed()) state_ = State::sifting;
  if (lookup_cache_) outlet_.lookup_cache = lookup_cache_->update(table, {emitted, batch.count, new_keys});

  if (table.bytes() < config_.tuning.table_bytes) {
    if (!fails_trial(table, expected)) return;
    begin_rest(table);
    if (config_.options.stable) drain(table);  // The pairs that pass must not overtake it.
    return;
  }
  if (absorbed_ >= tuning::min_reduction * table.size()) {
    rest_factor_ = tuning::min_rest;
  } else {  // Probing the table was wasted.
    begin_rest(table);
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

// The trial comes early, and judges by the repeats so far whether there are too many keys for the table to pay. It pays
// if they fit, and if enough pairs will come for each.
bool EarlyAggregator::fails_trial(const HashTable& table, std::size_t expected) {
  if (tried_ || table.size() < tuning::min_trial_keys) return false;
  const std::size_t capacity = config_.tuning.table_bytes / divide_up(table.bytes(), table.size());
  useful_keys_ = std::min(capacity + capacity / 4, expected / tuning::min_pairs_per_key);
  if (table.size() * tuning::trial_fraction < useful_keys_) return false;
  tried_ = true;
  // Among n pairs that are drawn evenly from k keys, about n² / 2k repeat one.
  const std::size_t pairs = std::max(absorbed_, table.size());
  return 2 * (pairs - table.size()) * useful_keys_ < pairs * table.size();
}

void EarlyAggregator::begin_rest(const HashTable& table) {
  state_ = State::resting;
  outlet_.lookup_cache = {};
  pairs_to_rest_ = rest_factor_ * table.size();
  rest_factor_ = std::min(2 * rest_factor_, tuning::max_rest);
  probes_ = hits_ = 0;
}

// Keys that come round in a cycle fail the trial, and repeat only later. So the table stays while it rests, and the
// share of pairs that find their key in it shows how many keys there are.
void EarlyAggregator::rest(HashTable& table, std::byte* batch, std::size_t count) {
  pairs_to_rest_ -= std::min(pairs_to_rest_, count);
  Records missed{batch, count};
  if (table.size() != 0 && ++rested_batches_ % tuning::batches_per_probe == 0) {
    missed = table.sift(batch, count);
    probes_ += count;
    hits_ += count - missed.count;
  }
  next_.write(missed);
  if (hits_ >= tuning::min_telling_hits && hits_ * useful_keys_ >= probes_ * table.size()) {
    state_ = State::absorbing;
  } else if (pairs_to_rest_ == 0) {
    drain(table);
    state_ = State::absorbing;
  }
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
