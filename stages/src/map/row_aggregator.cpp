#include "map/row_aggregator.hpp"

#include <algorithm>
#include <utility>

#include "map/tuning.hpp"
#include "records/tuning.hpp"

namespace octad::detail {

RowAggregator::RowAggregator(const JobConfig& config, const RowType& type, BlockBuilder& next, Memory memory)
    : config_(config),
      next_(next),
      memory_(memory),
      table_(config.kernels, memory, config.seed, HashTable::Keys::copied),
      most_bytes_(config.options.memory / tuning::held_memory_fraction / config.width),
      deferred_{type, {}},
      fold_bytes_(std::min(config.tuning.table_bytes, most_bytes_)) {}

// What `add` will touch of a total cannot be prefetched, so a table that outgrows the private cache costs more than
// deferring the rows does.
void RowAggregator::add(std::byte* batch, std::size_t count) {
  const std::size_t full_bytes = std::min(2 * config_.tuning.skewed_table_bytes, config_.tuning.table_bytes / 2);
  if (table_.bytes() < full_bytes) return table_.absorb(deferred_.type, {batch, count});
  if (!sifting_.is_due()) return defer({batch, count});
  const Records missed = table_.sift(deferred_.type, batch, count);
  (count - missed.count) * tuning::rows_per_hit >= count ? sifting_.succeed() : sifting_.fail();
  defer(missed);
  // The strings of its values can still fill it.
  if (config_.shape.value_has_strings && table_.bytes() >= 2 * full_bytes) pass_on(table_, 0);
}

void RowAggregator::defer(Records rows) {
  if (writers_.empty()) {
    const std::size_t buckets =
        std::clamp<std::size_t>(most_bytes_ / 8 / tuning::min_page_bytes, 1, tuning::row_buckets);
    deferred_.buckets.resize(buckets);
    totals_.resize(buckets);
    while (writers_.size() != buckets)
      outlets_.push_back(&writers_.emplace_back(memory_, deferred_.type.kernels->type));
  }
  deferred_.type.kernels->append_by_hash(deferred_.type.job, rows, config_.seed, outlets_);
  // Rows with strings may have any size.
  const bool has_strings = deferred_.type.kernels->type.copy != nullptr;
  rows_to_check_ -= std::min(rows_to_check_, has_strings ? std::max(rows.count, Kernels::max_batch) : rows.count);
  if (rows_to_check_ != 0) return;
  rows_to_check_ = std::min(16 * writers_.size(), fold_bytes_ / 16 / row_size());
  std::size_t bytes = 0;
  for (const ChainWriter& writer : writers_) bytes += writer.bytes();
  if (bytes >= fold_bytes_) fold_deferred();
}

// The first bucket shows whether folding would pay yet. If not, the others wait for twice as many rows. Totals are kept
// if they fit, so that the same few pages of rows serve again and again.
void RowAggregator::fold_deferred() {
  for (std::size_t bucket = 0; bucket < writers_.size(); ++bucket) {
    const std::size_t row_bytes = writers_[bucket].bytes();
    const std::size_t bytes = fold(bucket).bytes();
    if (bytes * writers_.size() > most_bytes_ / tuning::kept_totals_fraction) pass_on_totals(bucket);
    if (bucket != 0 || fold_bytes_ == most_bytes_ || bytes * tuning::row_fold_reduction <= row_bytes) continue;
    fold_bytes_ = std::min(2 * fold_bytes_, most_bytes_);
    return;
  }
}

HashTable& RowAggregator::fold(std::size_t bucket) {
  std::unique_ptr<HashTable>& totals = totals_[bucket];
  if (!totals) totals = std::make_unique<HashTable>(config_.kernels, memory_, config_.seed, HashTable::Keys::copied);
  // Fetched in order, the totals come much sooner than by a miss for each line.
  const Records known = totals->records();
  for (std::size_t at = 0; at < known.count * config_.shape.record.size; at += cache_line) prefetch(known.data, at);
  deferred_.buckets[bucket] = writers_[bucket].take();
  deferred_.fold(bucket, *totals, next_.unit());
  return *totals;
}

void RowAggregator::pass_on_totals(std::size_t bucket) {
  const std::unique_ptr<HashTable> totals = std::move(totals_[bucket]);
  pass_on(*totals, totals->bytes() * (writers_.size() - bucket) / config_.width);
}

void RowAggregator::pass_on(HashTable& table, std::size_t more_bytes) {
  next_.write_in_batches(table.records(), more_bytes);
  table.clear(table.size());
}

// The first bucket is folded here, since its totals tell the next stage how many to expect.
void RowAggregator::drain(Leftovers& leftovers) {
  pass_on(table_, writers_.empty() ? 0 : fold(0).bytes() * writers_.size() / config_.width);
  for (std::size_t bucket = 0; bucket < writers_.size(); ++bucket) {
    if (totals_[bucket]) {
      fold(bucket);
      pass_on_totals(bucket);
    }
    deferred_.buckets[bucket] = writers_[bucket].take();
  }
  leftovers.add(std::move(deferred_));
}

}  // namespace octad::detail
