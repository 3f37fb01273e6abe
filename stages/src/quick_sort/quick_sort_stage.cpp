#include "quick_sort/quick_sort_stage.hpp"

#include <algorithm>
#include <utility>

#include "algorithms/run_joiner.hpp"
#include "algorithms/tuning.hpp"
#include "quick_sort/second_level.hpp"
#include "records/transfer.hpp"

namespace octad::detail {

void QuickSortStage::start(const std::shared_ptr<Wave>& wave, Unit& unit) {
  if (runs_.empty()) {
    runs_.resize(wave->buckets());
    merge_sort_.open(wave->layout());
  }
  for (std::size_t bucket = 0; wave->last() && bucket < wave->buckets(); ++bucket) {
    if (wave->count(bucket) == 0 && runs_[bucket] == 0 && !wave->has_runs(bucket)) collector_.skip_bucket(bucket);
  }
  for (std::size_t bucket = 0; bucket < wave->buckets(); ++bucket) {
    const std::size_t parts = parts_of(*wave, bucket);
    const std::size_t runs = parts + (wave->has_runs(bucket) ? 1 : 0);
    const std::size_t earlier_runs = std::exchange(runs_[bucket], runs_[bucket] + runs);
    // A bucket with no new records still gets a unit in the last wave, so that it is closed in its turn.
    if (runs != 0 || (wave->last() && earlier_runs != 0)) {
      unit.open(*this, tickets_.issue({{wave, bucket, 0, parts}, bucket, earlier_runs, runs, true}), bucket);
    }
  }
}

std::size_t QuickSortStage::parts_of(const Wave& wave, std::size_t bucket) const {
  return divide_up(wave.count(bucket), config_.records_in_run(wave.count(bucket), wave.bytes(bucket)));
}

void QuickSortStage::execute(std::uint32_t ticket, Unit& unit) {
  const Work work = tickets_.redeem(ticket);
  const BucketPart& records = work.records;
  unit.set_partition(collector_.layout().partition_of(work.bucket));
  unit.follows(records.wave->producers());
  if (work.is_first) {
    const bool is_whole = work.position == 0 && work.runs == records.parts;
    if (is_whole && records.parts > tuning::max_merged_bucket_runs &&
        can_partition_again(*records.wave, records.wave->bytes(work.bucket), config_))
      return sort_by_ranges({records.wave, work.bucket}, unit);
    open_bucket(work, unit);
    if (work.runs == 0) return unit.discard();
  }
  Chain sorted =
      records.part < records.parts ? sort_part(records, unit) : join(records.wave->take_runs(work.bucket), unit);
  SortedRun run(std::move(sorted), config_.shape.record.size, unit.milestone());
  unit.moves(run.bytes());
  merge_sort_.add(work.bucket, work.position, std::move(run), unit);
}

void QuickSortStage::open_bucket(const Work& first, Unit& unit) {
  for (std::size_t part = 1; part < first.runs; ++part) {
    const BucketPart other{first.records.wave, first.bucket, part, first.records.parts};
    unit.push(*this, tickets_.issue({other, first.bucket, first.position + part}), Level::open_partition);
  }
  if (first.records.wave->last()) merge_sort_.close(first.bucket, first.position + first.runs, unit);
}

void QuickSortStage::sort_by_ranges(const BucketPart& whole, Unit& unit) {
  BucketSlices slices;
  whole.add_slices_to(slices);
  const auto ranges = partition_again(std::move(slices), whole.bytes(), config_, workspaces_.of(unit), unit);
  whole.wave->finish(whole.bucket, whole.count());
  std::size_t runs = 0;
  for (std::size_t range = 0; range < ranges->buckets(); ++range) {
    for (std::size_t part = 0, parts = parts_of(*ranges, range); part < parts; ++part)
      unit.push(*this, tickets_.issue({{ranges, range, part, parts}, whole.bucket, runs++}), Level::open_partition);
  }
  merge_sort_.close(whole.bucket, runs, unit);
}

Chain QuickSortStage::sort_part(const BucketPart& work, Unit& unit) {
  BucketSlices stored;
  work.add_slices_to(stored);
  if (!stored.narrow.empty()) stored.records.push_back({workspaces_.of(unit).widen(stored.narrow)});
  unit.moves(work.bytes());
  Chain run = sort(std::move(stored.records), work.bytes(), unit);
  work.wave->finish(work.bucket, work.count());
  return run;
}

Chain QuickSortStage::join(const std::vector<RunSlice>& runs, Unit& unit) {
  Slices slices;
  std::size_t bytes = 0;
  for (const RunSlice& run : runs) {
    slices.push_back({run.records});
    bytes += run.bytes;
  }
  unit.moves(bytes);
  const RecordOrder& order = config_.kernels.order();
  if (std::optional<Slices> pieces = join_runs(slices, order, config_.shape.record.size))
    return merge({&*pieces, 1}, bytes, unit);
  const std::vector<Slices> overlapping = chain_runs(slices, order, config_.shape.record.size);
  return overlapping.size() <= tuning::max_merged_runs ? merge(overlapping, bytes, unit)
                                                       : sort(std::move(slices), bytes, unit);
}

Chain QuickSortStage::merge(std::span<const Slices> runs, std::size_t bytes, Unit& unit) const {
  const std::size_t size = config_.shape.record.size;
  if (runs.size() == 1) return copy_of(runs.front(), config_.shape.record, bytes, unit);
  Chain merged;
  const auto as_one = [&](std::span<const Slices> some) {
    if (some.size() == 1) return some.front();
    Chain run = merge(some, bytes / 2, unit);
    Slices slices = run.slices();
    merged.append(std::move(run));
    return slices;
  };
  const Slices left = as_one(runs.first(runs.size() / 2));
  const Slices right = as_one(runs.subspan(runs.size() / 2));
  SliceInlet left_in(left, size, unit);
  SliceInlet right_in(right, size, unit);
  ChainWriter out(unit.memory(), config_.shape.record, bytes);
  config_.kernels.merge(left_in, right_in, out);
  return out.take();
}

Chain QuickSortStage::sort(Slices slices, std::size_t bytes, Unit& unit) {
  const RecordType& type = config_.shape.record;
  Workspace& workspace = workspaces_.of(unit);
  const std::size_t count = count_in(slices);
  const DoubleBuffer store = workspace.sorting();
  if (config_.strict()) {
    const Unit::Transfer timed(unit);
    std::byte* next = store.half(0).data();
    for (const Slice& slice : slices) next = std::copy_n(slice.records.data, slice.records.count * type.size, next);
    slices.assign(1, {{store.half(0).data(), count}});
  }

  const std::span entries = workspace.sorter.entries(count);
  auto entry = entries.begin();
  SliceInlet in(slices, type.size, unit);
  for (Records piece = in.next(); piece.count != 0; piece = in.next()) {
    for (std::size_t i = 0; i < piece.count; ++i) entry++->record = piece.data + i * type.size;
  }
  workspace.sorter.sort(entries);

  // In strict emulation, the sorted records leave through the other half of the store.
  const DoubleBuffer way_out =
      config_.strict() ? DoubleBuffer(store.half(1).data(), store.half_bytes() / 2) : DoubleBuffer{};
  ChainOutlet out(type, config_.shape.combines ? bytes / 8 : bytes, unit, way_out);
  config_.kernels.gather(entries, out.outlet());
  return out.finish();
}

}  // namespace octad::detail
