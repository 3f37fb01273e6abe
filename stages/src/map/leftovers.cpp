#include "map/leftovers.hpp"

#include <algorithm>
#include <utility>

#include "map/tuning.hpp"
#include "records/transfer.hpp"

namespace octad::detail {

void DeferredRows::fold(std::size_t bucket, HashTable& table, Unit& unit) {
  const Chain rows = std::exchange(buckets[bucket], {});
  const Slices slices = rows.slices();
  SliceInlet in(slices, type.kernels->type.size, unit);
  for (Records piece = in.next_for_prefetcher(); piece.count != 0; piece = in.next_for_prefetcher())
    table.absorb(type, piece, in.upcoming());
  unit.moves(rows.bytes);
}

void Leftovers::add(DenseTotals totals) {
  const DenseArray array{
      .values = totals.values.data(), .present = totals.present.as<bool>(), .size = config_.kernels.key_range()};
  const std::lock_guard lock(mutex_);
  totals_.push_back(std::move(totals));
  arrays_.push_back(array);
}

void Leftovers::add(DeferredRows rows) {
  std::size_t bytes = 0;
  for (const Chain& bucket : rows.buckets) bytes += bucket.bytes;
  if (bytes == 0) return;
  const std::lock_guard lock(mutex_);
  rows_.push_back(std::move(rows));
  row_bytes_ += bytes;
}

std::size_t Leftovers::dense_parts() const {
  if (arrays_.empty()) return 0;
  const std::size_t keys = arrays_.front().size;
  const std::size_t part_bytes = std::min(tuning::final_fold_bytes, config_.tuning.block_bytes / 2);
  return std::min(divide_up(arrays_.size() * keys * (config_.shape.value_size + 1), part_bytes), keys);
}

std::size_t Leftovers::row_parts() const {
  if (rows_.empty()) return 0;
  const std::size_t wanted = std::max<std::size_t>(divide_up(row_bytes_, tuning::final_fold_bytes), config_.width);
  return std::min(wanted, rows_.front().buckets.size());
}

void Leftovers::fold(std::size_t part, BlockBuilder& next, Unit& unit) {
  part < dense_parts() ? merge_arrays(part, next, unit) : fold_rows(part - dense_parts(), next, unit);
}

void Leftovers::merge_arrays(std::size_t part, BlockBuilder& next, Unit& unit) {
  const std::size_t first = share_start(arrays_.front().size, dense_parts(), part);
  const std::size_t last = share_start(arrays_.front().size, dense_parts(), part + 1);
  const bool* const present = arrays_.front().present;
  const auto at_least = static_cast<std::size_t>(std::count(present + first, present + last, true));
  ChainWriter out(unit.memory(), config_.shape.record, at_least * config_.shape.record.size);
  config_.kernels.drain(arrays_, first, last, out);
  Chain run = out.take();
  unit.moves(arrays_.size() * (last - first) * config_.shape.value_size + run.bytes);
  if (!config_.strict() && !config_.shape.partitions) run.order = KeyOrder::ascending;
  next.ship(std::move(run));
}

void Leftovers::fold_rows(std::size_t part, BlockBuilder& next, Unit& unit) {
  const std::size_t buckets = rows_.front().buckets.size();
  HashTable table(config_.kernels, unit.memory(), config_.seed, HashTable::Keys::copied);
  for (std::size_t bucket = part; bucket < buckets; bucket += row_parts()) {
    for (DeferredRows& rows : rows_) rows.fold(bucket, table, unit);
    next.write_in_batches(table.records(), table.bytes() * buckets / config_.width);
    table.clear(table.size());
  }
  next.ship();
}

void Leftovers::clear() {
  totals_.clear();
  rows_.clear();
}

}  // namespace octad::detail
