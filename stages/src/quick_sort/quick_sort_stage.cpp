#include "quick_sort/quick_sort_stage.hpp"

#include <algorithm>
#include <utility>

#include "job/classifier.hpp"
#include "records/transfer.hpp"

namespace octad::detail {

void QuickSortStage::start(const std::shared_ptr<Wave>& wave, Unit& unit) {
  if (runs_.empty()) {
    runs_.resize(wave->buckets());
    merge_sort_.open(wave->buckets());
  }
  for (std::size_t bucket = 0; wave->last() && bucket < wave->buckets(); ++bucket) {
    if (wave->count(bucket) == 0 && runs_[bucket] == 0) collector_.skip_bucket(bucket);
  }
  for (std::size_t bucket = 0; bucket < wave->buckets(); ++bucket) {
    const std::size_t count = wave->count(bucket);
    const std::size_t parts = divide_up(count, context_.records_in_run(count, wave->bytes(bucket)));
    const std::size_t earlier_runs = std::exchange(runs_[bucket], runs_[bucket] + parts);
    // With no more records, a bucket still gets a unit, to be closed in its turn.
    if (parts != 0 || (wave->last() && earlier_runs != 0)) {
      unit.open(*this, tickets_.issue({{wave, bucket, 0, parts}, earlier_runs}), bucket);
    }
  }
}

void QuickSortStage::execute(std::uint32_t ticket, Unit& unit) {
  const auto [bucket_part, earlier_runs] = tickets_.redeem(ticket);
  unit.set_partition(context_.classifier->partition_of(bucket_part.bucket));
  unit.follows(bucket_part.wave->producers());
  if (bucket_part.part == 0) {
    for (std::size_t part = 1; part < bucket_part.parts; ++part) {
      const BucketPart other{bucket_part.wave, bucket_part.bucket, part, bucket_part.parts};
      unit.push(*this, tickets_.issue({other, earlier_runs}), Level::open_partition);
    }
    if (bucket_part.wave->last()) merge_sort_.close(bucket_part.bucket, earlier_runs + bucket_part.parts, unit);
  }
  if (bucket_part.parts == 0) return unit.discard();
  SortedRun run(sort(bucket_part, unit), context_.shape.record.size, unit.id());
  unit.moves(bucket_part.bytes() + run.bytes());
  bucket_part.wave->finish(bucket_part.bucket, bucket_part.count());
  merge_sort_.add(bucket_part.bucket, earlier_runs + bucket_part.part, std::move(run), unit);
}

Chain QuickSortStage::sort(const BucketPart& bucket_part, Unit& unit) {
  const RecordType& type = context_.shape.record;
  Workspace& workspace = context_.workspace(unit);
  BucketSlices stored;
  bucket_part.add_slices_to(stored);
  Slices& slices = stored.records;
  if (!stored.narrow.empty()) slices.push_back({context_.widen(stored.narrow, unit)});
  const DoubleBuffer store = workspace.sorting();
  if (context_.strict()) {
    const Unit::Transfer timed(unit);
    std::byte* next = store.half(0).data();
    for (const Slice& slice : slices) next = std::copy_n(slice.records.data, slice.records.count * type.size, next);
    slices.assign(1, {{store.half(0).data(), bucket_part.count()}});
  }

  const std::span entries = workspace.sorter.entries(bucket_part.count());
  auto entry = entries.begin();
  SliceInlet in(slices, type.size, unit);
  for (Records piece = in.next(); piece.count != 0; piece = in.next()) {
    for (std::size_t i = 0; i < piece.count; ++i) entry++->record = piece.data + i * type.size;
  }
  workspace.sorter.sort(entries);

  // The sorted records leave through the other half.
  const DoubleBuffer way_out =
      context_.strict() ? DoubleBuffer(store.half(1).data(), store.half_bytes() / 2) : DoubleBuffer{};
  ChainOutlet out(type, context_.shape.combines ? bucket_part.bytes() / 8 : bucket_part.bytes(), unit, way_out);
  context_.kernels.gather(entries, out.outlet());
  return out.finish();
}

}  // namespace octad::detail
