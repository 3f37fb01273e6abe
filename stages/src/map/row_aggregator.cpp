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

// The first bucket shows whether folding would pay yet. If not, the others wait for twice as many rows.
void RowAggregator::fold_deferred() {
  HashTable totals(config_.kernels, memory_, config_.seed, HashTable::Keys::copied);
  for (std::size_t bucket = 0; bucket < writers_.size(); ++bucket) {
    const std::size_t row_bytes = fold(bucket, totals);
    const bool waits =
        bucket == 0 && fold_bytes_ < most_bytes_ && totals.bytes() * tuning::row_fold_reduction > row_bytes;
    pass_on(totals, totals.bytes() * (writers_.size() - bucket));
    if (!waits) continue;
    fold_bytes_ = std::min(2 * fold_bytes_, most_bytes_);
    return;
  }
}

std::size_t RowAggregator::fold(std::size_t bucket, HashTable& table) {
  const std::size_t bytes = (deferred_.buckets[bucket] = writers_[bucket].take()).bytes;
  deferred_.fold(bucket, table, next_.unit());
  return bytes;
}

void RowAggregator::pass_on(HashTable& table, std::size_t more_bytes) {
  next_.write_in_batches(table.records(), more_bytes);
  table.clear(table.size());
}

// The first bucket is folded here, since its totals tell the next stage how many to expect.
void RowAggregator::drain(Leftovers& leftovers) {
  const std::size_t table_bytes = table_.bytes();
  if (!writers_.empty()) fold(0, table_);
  pass_on(table_, (table_.bytes() - table_bytes) * writers_.size() / config_.width);
  for (std::size_t bucket = 0; bucket < writers_.size(); ++bucket) deferred_.buckets[bucket] = writers_[bucket].take();
  leftovers.add(std::move(deferred_));
}

}  // namespace octad::detail
