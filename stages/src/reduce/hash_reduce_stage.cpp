#include "reduce/hash_reduce_stage.hpp"

#include <algorithm>
#include <utility>

#include "job/tuning.hpp"
#include "records/transfer.hpp"
#include "scheduler/checkpoint.hpp"

namespace octad::detail {

HashReduceStage::HashReduceStage(const JobConfig& config, Workspaces& workspaces, Reducer& reducer,
                                 Collector& collector, FoldEnded fold_ended)
    : Stage(UnitKind::reduce),
      config_(config),
      workspaces_(workspaces),
      reducer_(reducer),
      collector_(collector),
      fold_ended_(std::move(fold_ended)) {}

void HashReduceStage::start(const std::shared_ptr<Wave>& wave, std::size_t distinct_keys, Unit& unit) {
  if (buckets_.empty()) buckets_ = std::vector<Bucket>(wave->buckets());
  if (config_.shape.record.copy != nullptr && wave->count() != 0)
    record_bytes_ = std::max(wave->bytes() / wave->count(), config_.shape.record.size);
  keys_per_bucket_ = divide_up(distinct_keys + distinct_keys / 8, wave->buckets());
  std::vector<std::size_t> due;
  for (std::size_t bucket = 0; bucket < wave->buckets(); ++bucket) {
    if (wave->count(bucket) != 0 || (wave->last() && !buckets_[bucket].folded.empty())) {
      due.push_back(bucket);
    } else if (wave->last()) {
      collector_.skip_bucket(bucket);
    }
  }
  unfinished_buckets_ = due.size();
  for (const std::size_t bucket : due) {
    const BucketPart first{wave, bucket, 0, parts_of(*wave, bucket)};
    unit.open(*this, tickets_.issue(first), bucket);
  }
}

std::size_t HashReduceStage::parts_of(const Wave& wave, std::size_t bucket) const {
  if (!config_.shape.combines) return 1;
  const std::size_t usual = tuning::hot_bucket_factor * wave.count() / wave.buckets();
  const std::size_t most = std::max(usual, config_.records_in_run(wave.count(), wave.bytes()));
  return std::max<std::size_t>(divide_up(wave.count(bucket), most), 1);
}

// A bucket of several parts is finished by one more unit, whose `part` is past the last.
void HashReduceStage::execute(std::uint32_t ticket, Unit& unit) {
  const BucketPart work = tickets_.redeem(ticket);
  unit.set_partition(work.partition());
  unit.follows(work.wave->producers());
  if (work.part < work.parts) unit.moves(work.bytes());
  work.parts > 1 && work.part < work.parts ? fold_part(work, unit) : finish_bucket(work, unit);
}

void HashReduceStage::fold_part(const BucketPart& work, Unit& unit) {
  Bucket& bucket = buckets_[work.bucket];
  const auto ticket_for = [&](std::size_t part) { return tickets_.issue({work.wave, work.bucket, part, work.parts}); };
  if (work.part == 0) {
    bucket.folded.resize(bucket.folded.size() + work.parts);
    bucket.unfinished_parts = work.parts;
    for (std::size_t part = 1; part < work.parts; ++part) unit.push(*this, ticket_for(part), Level::open_partition);
  }
  BucketSlices slices;
  work.add_slices_to(slices);
  bucket.folded[bucket.folded.size() - work.parts + work.part] = fold(slices, unit);
  if (--bucket.unfinished_parts == 0) unit.push(*this, ticket_for(work.parts), Level::reduce);
}

void HashReduceStage::finish_bucket(const BucketPart& work, Unit& unit) {
  const std::vector<Folded> earlier = std::exchange(buckets_[work.bucket].folded, {});
  BucketSlices slices;
  for (const Folded& folded : earlier) {
    folded.records.add_slices_to(slices.records);
    unit.follows(folded.producer);
    unit.moves(folded.records.bytes);
  }
  if (work.parts == 1) work.add_slices_to(slices);

  Wave& wave = *work.wave;
  if (!wave.last()) {
    buckets_[work.bucket].folded.push_back(fold(slices, unit));
    wave.finish(work.bucket, wave.count(work.bucket));
    if (--unfinished_buckets_ == 0) fold_ended_(folds_so_far(unit.job().recorder()), unit);
    return;
  }
  if (config_.shape.combines) {
    reduce_combined(slices, work.bucket, unit);
  } else if (config_.shape.reduces || config_.options.sorted) {
    reduce_groups(slices, work, unit);
  } else {
    reducer_.reduce(slices.records, work.bytes(), work.bucket, 0, unit);
  }
  wave.finish(work.bucket, wave.count(work.bucket));
  reducer_.finish_bucket(work.bucket, unit);
}

Milestone HashReduceStage::folds_so_far(Recorder& recorder) const {
  std::vector<Milestone> folds;
  for (const Bucket& bucket : buckets_) {
    if (!bucket.folded.empty()) folds.push_back(bucket.folded.back().producer);
  }
  return recorder.join(folds);
}

HashTable& HashReduceStage::fill_table(const BucketSlices& slices, std::uint32_t* groups, Unit& unit) {
  Workspace& workspace = workspaces_.of(unit);
  workspace.table.clear(keys_per_bucket_);
  SliceInlet in(slices.records, config_.shape.record.size, unit, workspace.input());
  for (Records piece = in.next_for_prefetcher(); piece.count != 0; piece = in.next_for_prefetcher()) {
    workspace.table.absorb(piece, in.upcoming(), groups);
    if (groups != nullptr) groups += piece.count;
  }
  SliceInlet narrow(slices.narrow, config_.shape.narrow.size, unit);
  for (Slice piece{narrow.next()}; piece.records.count != 0; piece.records = narrow.next())
    workspace.table.absorb(workspace.widen({&piece, 1}));
  return workspace.table;
}

HashReduceStage::Folded HashReduceStage::fold(const BucketSlices& slices, Unit& unit) {
  const Records combined = fill_table(slices, nullptr, unit).records();
  ChainWriter out(unit.memory(), config_.shape.record, combined.count * record_bytes_);
  out.write(combined);
  unit.moves(out.bytes());
  return {out.take(), unit.milestone()};
}

void HashReduceStage::reduce_combined(const BucketSlices& slices, std::size_t bucket, Unit& unit) {
  const Records combined = fill_table(slices, nullptr, unit).records();
  const std::size_t bytes = combined.count * record_bytes_;
  if (!config_.options.sorted) return reducer_.reduce({{combined}}, bytes, bucket, 0, unit);
  RecordSorter& sorter = workspaces_.of(unit).sorter;
  reduce_in_order(sorter.sorted(combined, config_.shape.record.size), bytes, bucket, unit);
}

// In a job without `combine`, the table numbers the keys, and a counting sort by those numbers brings each key's
// records together.
void HashReduceStage::reduce_groups(const BucketSlices& slices, const BucketPart& work, Unit& unit) {
  const std::size_t record_size = config_.shape.record.size;
  Workspace& workspace = workspaces_.of(unit);
  const std::span groups = workspace.labels.scratch<std::uint32_t>(unit.memory(), work.count());
  const Records keys = fill_table(slices, groups.data(), unit).records();
  const std::span starts = workspace.counts.scratch<std::size_t>(unit.memory(), keys.count);
  std::ranges::fill(starts, 0);
  for (const std::uint32_t group : groups) ++starts[group];

  const std::span key_order = workspace.sorter.entries(keys.data, keys.count, record_size);
  if (config_.options.sorted) workspace.sorter.sort(key_order);
  std::size_t before = 0;
  for (const SortEntry& key : key_order) {
    before += std::exchange(starts[static_cast<std::size_t>(key.record - keys.data) / record_size], before);
  }

  const std::span entries = workspace.sorter.entries(groups.size());
  const std::uint32_t* group = groups.data();
  for (const Slice& slice : slices.records) {
    checkpoint();
    for (std::size_t i = 0; i < slice.records.count; ++i)
      entries[starts[*group++]++].record = slice.records.data + i * record_size;
  }
  reduce_in_order(entries, work.bytes(), work.bucket, unit);
}

void HashReduceStage::reduce_in_order(std::span<const SortEntry> entries, std::size_t bytes, std::size_t bucket,
                                      Unit& unit) {
  ChainWriter out(unit.memory(), config_.shape.record, bytes);
  with_checkpoints(entries, [&](std::span<const SortEntry> some) { config_.kernels.gather(some, out); });
  const Chain ordered = out.take();
  reducer_.reduce(ordered.slices(), ordered.bytes, bucket, 0, unit);
}

}  // namespace octad::detail
