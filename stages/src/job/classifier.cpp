#include "job/classifier.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "algorithms/record_sorter.hpp"
#include "algorithms/sampling.hpp"
#include "algorithms/tuning.hpp"
#include "job/tuning.hpp"
#include "scheduler/tuning.hpp"

namespace octad::detail {
namespace {

// A job wants enough buckets for each to fit the cache, and enough to occupy every worker, unless there is too little
// to be worth sharing. A `reduce` may be slow, so in a job that has one, every key is worth sharing.
std::size_t wanted_buckets(const JobConfig& config, std::size_t count, std::size_t bytes) {
  const std::size_t most = count / tuning::min_bucket_records;
  const std::size_t shares = config.shape.reduces ? count : std::min(bytes / tuning::min_shared_bytes, most);
  const std::size_t for_workers = std::min(shares, config.width * tuning::units_per_worker);
  std::size_t for_cache = std::min(divide_up(bytes, config.tuning.bucket_bytes), most);
  if (config.shape.combines && !config.options.sorted && config.options.grouping != Grouping::sort)
    for_cache = std::clamp(tuning::quickly_filled_buckets, for_cache / 2, for_cache);
  return std::clamp<std::size_t>(std::max(for_cache, for_workers), 1, tuning::max_buckets);
}

// The router needs a count of the keys to size tables, or to choose between them and sorting. It sorts runs anyway.
bool counts_keys(const JobConfig& config, const Classifier::Preview& preview) {
  const RunOptions& options = config.options;
  if (preview.in_runs || options.grouping == Grouping::sort) return false;
  return options.grouping == Grouping::hash || !config.shape.map_only();
}

// If each of n records has a twin, a sample of s holds about s² / 2n pairs of them.
std::size_t sample_to_find_twins(std::size_t records) {
  return static_cast<std::size_t>(std::sqrt(2 * tuning::expected_twins * static_cast<double>(records)));
}

void in_batches(Records records, std::size_t record_size, auto visit) {
  for (std::size_t first = 0; first < records.count; first += Kernels::max_batch)
    visit(Records{records.data + first * record_size, std::min(records.count - first, Kernels::max_batch)});
}

}  // namespace

bool Classifier::samples(const JobConfig& config) {
  const RunOptions& options = config.options;
  return options.sorted &&
         !(options.grouping == Grouping::sort && (config.shape.partitions || options.partitions == 1));
}

Classifier::Classifier(const JobConfig& config, std::size_t partitions, const Preview& preview, Memory memory)
    : config_(config),
      layout_{.own_partitions = config.shape.partitions, .of_runs = preview.in_runs},
      sketches_(counts_keys(config, preview)),
      seed_(config.seed) {
  const RunOptions& options = config.options;
  const std::size_t wanted = wanted_buckets(config, preview.count, preview.bytes);
  layout_.partitions = partitions != 0 ? partitions : wanted;
  // Sort grouping shares a large partition out as runs and merges instead, as in the paper.
  const std::size_t parts =
      options.grouping == Grouping::sort && !preview.in_runs ? 1 : divide_up(wanted, layout_.partitions);
  layout_.splits = layout_.own_partitions ? parts : std::min(layout_.partitions * parts, tuning::max_chosen_buckets);
  if ((options.sorted || preview.in_runs) && layout_.splits > 1) {
    // A sample of all the records can show that the keys hardly repeat. They are then sorted, and need no count.
    const bool can_tell =
        sketches_ && options.grouping == Grouping::automatic && count_in(preview.seen) == preview.count;
    const std::size_t for_twins = can_tell ? sample_to_find_twins(preview.count) / layout_.splits : 0;
    const bool repeats = choose_ranges(preview.seen, std::max(tuning::oversampling, for_twins), memory);
    if (can_tell) sketches_ = repeats;
  }
  if (partitions == 0 && !layout_.own_partitions) layout_.partitions = layout_.splits;
}

// It has a seed of its own. With the job's, the keys of a spill partition would all fall into a few buckets when they
// are grouped.
Classifier::Classifier(const JobConfig& config, std::size_t buckets, const Slices& sample, Memory memory,
                       std::size_t oversampling)
    : config_(config), layout_{.splits = buckets}, seed_(hash_word(buckets, config.seed)) {
  if (!sample.empty()) choose_ranges(sample, oversampling, memory);
}

// Returns whether a key came twice in the sample.
bool Classifier::choose_ranges(const Slices& seen, std::size_t oversampling, Memory memory) {
  const RecordType& type = config_.shape.record;
  const std::size_t count = count_in(seen);
  RecordSorter sorter(config_.kernels.order(), memory);
  const std::span<SortEntry> sample = sorter.entries(std::min(count, layout_.splits * oversampling));
  auto entry = sample.begin();
  for_each_drawn(seen, type.size, sample.size(), [&](const std::byte* record) {
    (entry++)->record = record;
    prefetch(record);
  });
  sorter.sort(sample);
  const auto are_equal = [this](const SortEntry& a, const SortEntry& b) {
    return !config_.kernels.order().less(a.record, b.record);
  };
  const bool repeats = std::ranges::adjacent_find(sample, are_equal) != sample.end();

  // The sampled pages will be freed, so the records that can become splitters are copied: all but the first.
  const std::size_t kept = std::min(sample.size(), layout_.splits);
  ChainWriter copies(memory, type);
  for (std::size_t i = 1; i < kept; ++i) {
    copies.write({sample[i * sample.size() / kept].record, 1});
    sample[i].record = copies.room.records - type.size;
  }
  sample_ = copies.take();
  layout_.splits = ranges_.emplace(config_.kernels.order(), sample.first(kept), kept).buckets();
  return repeats;
}

void Classifier::classify(Records records, std::uint32_t* buckets, DistinctSketch& sketch) const {
  in_batches(records, config_.shape.record.size,
             [&](Records batch) { classify_batch(batch, std::exchange(buckets, buckets + batch.count), sketch); });
}

// The stores to the rooms wait for memory, so hashing in the same loop costs next to nothing.
std::size_t Classifier::fill(Records records, std::span<Room> rooms, Outlet& missed, DistinctSketch& sketch) const {
  std::size_t excess = 0;
  in_batches(records, config_.shape.record.size, [&](Records batch) {
    if (ranges_ || layout_.own_partitions) {
      std::array<std::uint32_t, Kernels::max_batch> buckets;
      classify_batch(batch, buckets.data(), sketch);
      excess += config_.kernels.fill(batch, buckets.data(), rooms.data(), missed);
    } else {
      std::array<std::uint64_t, Kernels::max_batch> hashes;
      HashSample sample{sketches_ ? sketch.useless_bits() : ~std::uint64_t{0}, hashes.data()};
      excess += config_.kernels.fill_by_hash(batch, seed_, sample, rooms, missed);
      if (sketches_) sketch.add({hashes.data(), sample.end});
    }
  });
  return excess;
}

void Classifier::classify_batch(Records records, std::uint32_t* buckets, DistinctSketch& sketch) const {
  std::array<std::uint64_t, Kernels::max_batch> storage;
  const std::span words(storage.data(), records.count);
  const std::size_t splits = layout_.splits;
  if (sketches_ || !ranges_) config_.kernels.hash(records, seed_, words.data());
  if (sketches_) sketch.add(words);
  if (ranges_) {
    ranges_->classify(records, config_.shape.record.size, buckets);
  } else {
    for (std::size_t i = 0; i < words.size(); ++i) buckets[i] = static_cast<std::uint32_t>(scale_to(splits, words[i]));
  }
  if (!layout_.own_partitions) return;
  config_.find_partitions(records, layout_.partitions, words);
  for (std::size_t i = 0; i < words.size(); ++i) buckets[i] += static_cast<std::uint32_t>(layout_.bucket_of(words[i]));
}

}  // namespace octad::detail
