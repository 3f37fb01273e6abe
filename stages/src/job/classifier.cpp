#include "job/classifier.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "algorithms/sampling.hpp"
#include "algorithms/tuning.hpp"
#include "job/tuning.hpp"
#include "scheduler/tuning.hpp"

namespace octad::detail {
namespace {

// Enough to fit the cache, and to occupy every worker unless there is too little to be worth sharing. A `reduce` may
// be slow, so then every key is worth sharing.
std::size_t wanted_buckets(const JobContext& context, std::size_t count, std::size_t bytes) {
  const std::size_t most = count / tuning::min_bucket_records;
  const std::size_t shares = context.shape.reduces ? count : std::min(bytes / tuning::min_shared_bytes, most);
  const std::size_t for_workers = std::min(shares, context.job.width() * tuning::units_per_worker);
  std::size_t for_cache = std::min(divide_up(bytes, context.tuning.bucket_bytes), most);
  if (context.shape.combines && !context.options.sorted && context.options.grouping != Grouping::sort)
    for_cache = std::clamp(tuning::quickly_filled_buckets, for_cache / 2, for_cache);
  return std::clamp<std::size_t>(std::max(for_cache, for_workers), 1, tuning::max_buckets);
}

void in_batches(Records records, std::size_t record_size, auto visit) {
  for (std::size_t first = 0; first < records.count; first += Kernels::max_batch)
    visit(Records{records.data + first * record_size, std::min(records.count - first, Kernels::max_batch)});
}

}  // namespace

bool Classifier::samples(const JobContext& context) {
  const RunOptions& options = context.options;
  return options.sorted &&
         !(options.grouping == Grouping::sort && (context.shape.partitions || options.partitions == 1));
}

Classifier::Classifier(JobContext& context, const Slices& seen, std::size_t count, std::size_t bytes, Unit& unit)
    : context_(context),
      own_partitions_(context.shape.partitions),
      sketches_(context.options.grouping == Grouping::hash ||
                (context.options.grouping == Grouping::automatic && !context.shape.map_only())),
      seed_(context.seed) {
  const RunOptions& options = context.options;
  const std::size_t wanted = wanted_buckets(context, count, bytes);
  partitions_ = context.partitions != 0 ? context.partitions : wanted;
  // Sort grouping shares a large partition out as runs and merges instead, as in the paper.
  const std::size_t parts = options.grouping == Grouping::sort ? 1 : divide_up(wanted, partitions_);
  splits_ = own_partitions_ ? parts : std::min(partitions_ * parts, tuning::max_chosen_buckets);
  if (options.sorted && splits_ > 1) choose_ranges(seen, tuning::oversampling, unit);
  if (context.partitions == 0 && !own_partitions_) partitions_ = splits_;
  if (own_partitions_) context.partitions = partitions_;
}

// With the job's seed, a pile's keys would all fall into a few buckets when it is grouped.
Classifier::Classifier(JobContext& context, std::size_t partitions, const Slices& sample, Unit& unit,
                       std::size_t oversampling)
    : context_(context), splits_(partitions), seed_(hash_word(partitions, context.seed)) {
  if (!sample.empty()) choose_ranges(sample, oversampling, unit);
}

void Classifier::choose_ranges(const Slices& seen, std::size_t oversampling, Unit& unit) {
  const RecordType& type = context_.shape.record;
  const std::size_t count = count_in(seen);
  RecordSorter& sorter = context_.workspace(unit).sorter;
  const std::span<SortEntry> sample = sorter.entries(std::min(count, splits_ * oversampling));
  auto entry = sample.begin();
  for_each_drawn(seen, type.size, sample.size(), [&](const std::byte* record) {
    (entry++)->record = record;
    prefetch(record);
  });
  sorter.sort(sample);

  // The sampled pages will be freed, so the records that can become splitters are copied: all but the first.
  const std::size_t kept = std::min(sample.size(), splits_);
  ChainWriter copies(unit.memory(), type);
  for (std::size_t i = 1; i < kept; ++i) {
    copies.write({sample[i * sample.size() / kept].record, 1});
    sample[i].record = copies.room.records - type.size;
  }
  sample_ = copies.take();
  splits_ = ranges_.emplace(context_.kernels.order(), sample.first(kept), kept).buckets();
}

std::size_t Classifier::partition_of(std::size_t bucket) const {
  if (own_partitions_) return bucket / splits_;
  return static_cast<std::size_t>(static_cast<__uint128_t>(bucket) * partitions_ / splits_);
}

void Classifier::classify(Records records, std::uint32_t* buckets, DistinctSketch& sketch) const {
  in_batches(records, context_.shape.record.size,
             [&](Records batch) { classify_batch(batch, std::exchange(buckets, buckets + batch.count), sketch); });
}

// The stores to the rooms wait for memory, so hashing in the same loop costs next to nothing.
std::size_t Classifier::fill(Records records, std::span<Room> rooms, Outlet& missed, DistinctSketch& sketch) const {
  std::size_t excess = 0;
  in_batches(records, context_.shape.record.size, [&](Records batch) {
    if (ranges_ || own_partitions_) {
      std::array<std::uint32_t, Kernels::max_batch> buckets;
      classify_batch(batch, buckets.data(), sketch);
      excess += context_.kernels.fill(batch, buckets.data(), rooms.data(), missed);
    } else {
      std::array<std::uint64_t, Kernels::max_batch> hashes;
      HashSample sample{sketches_ ? sketch.useless_bits() : ~std::uint64_t{0}, hashes.data()};
      excess += context_.kernels.fill_by_hash(batch, seed_, sample, rooms, missed);
      if (sketches_) sketch.add({hashes.data(), sample.end});
    }
  });
  return excess;
}

void Classifier::classify_batch(Records records, std::uint32_t* buckets, DistinctSketch& sketch) const {
  std::array<std::uint64_t, Kernels::max_batch> storage;
  const std::span words(storage.data(), records.count);
  const std::size_t splits = splits_;
  if (sketches_ || !ranges_) context_.kernels.hash(records, seed_, words.data());
  if (sketches_) sketch.add(words);
  if (ranges_) {
    ranges_->classify(records, context_.shape.record.size, buckets);
  } else {
    for (std::size_t i = 0; i < words.size(); ++i) buckets[i] = static_cast<std::uint32_t>(scale_to(splits, words[i]));
  }
  if (!own_partitions_) return;
  context_.find_partitions(records, partitions_, words);
  for (std::size_t i = 0; i < words.size(); ++i) buckets[i] += static_cast<std::uint32_t>(words[i] * splits);
}

}  // namespace octad::detail
