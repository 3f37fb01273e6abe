#include "quick_sort/quick_sort_stage.hpp"

#include <algorithm>
#include <utility>

#include "records/transfer.hpp"

namespace octad::detail {

void QuickSortStage::start(const std::shared_ptr<Wave>& wave, Unit& unit) {
  if (runs_.empty()) {
    runs_.resize(wave->buckets());
    merge_sort_.open(wave->layout());
  }
  for (std::size_t bucket = 0; wave->last() && bucket < wave->buckets(); ++bucket) {
    if (wave->count(bucket) == 0 && runs_[bucket] == 0) collector_.skip_bucket(bucket);
  }
  for (std::size_t bucket = 0; bucket < wave->buckets(); ++bucket) {
    const std::size_t count = wave->count(bucket);
    const std::size_t parts = divide_up(count, config_.records_in_run(count, wave->bytes(bucket)));
    const std::size_t earlier_runs = std::exchange(runs_[bucket], runs_[bucket] + parts);
    // A bucket with no new records still gets a unit in the last wave, so that it is closed in its turn.
    if (parts != 0 || (wave->last() && earlier_runs != 0)) {
      unit.open(*this, tickets_.issue({{wave, bucket, 0, parts}, earlier_runs}), bucket);
    }
  }
}

void QuickSortStage::execute(std::uint32_t ticket, Unit& unit) {
  const auto [work, earlier_runs] = tickets_.redeem(ticket);
  unit.set_partition(work.partition());
  unit.follows(work.wave->producers());
  if (work.part == 0) {
    for (std::size_t part = 1; part < work.parts; ++part) {
      const BucketPart other{work.wave, work.bucket, part, work.parts};
      unit.push(*this, tickets_.issue({other, earlier_runs}), Level::open_partition);
    }
    if (work.wave->last()) merge_sort_.close(work.bucket, earlier_runs + work.parts, unit);
  }
  if (work.parts == 0) return unit.discard();
  SortedRun run(sort(work, unit), config_.shape.record.size, unit.id());
  unit.moves(work.bytes() + run.bytes());
  work.wave->finish(work.bucket, work.count());
  merge_sort_.add(work.bucket, earlier_runs + work.part, std::move(run), unit);
}

Chain QuickSortStage::sort(const BucketPart& work, Unit& unit) {
  const RecordType& type = config_.shape.record;
  Workspace& workspace = workspaces_.of(unit);
  BucketSlices stored;
  work.add_slices_to(stored);
  Slices& slices = stored.records;
  if (!stored.narrow.empty()) slices.push_back({workspace.widen(stored.narrow)});
  const DoubleBuffer store = workspace.sorting();
  if (config_.strict()) {
    const Unit::Transfer timed(unit);
    std::byte* next = store.half(0).data();
    for (const Slice& slice : slices) next = std::copy_n(slice.records.data, slice.records.count * type.size, next);
    slices.assign(1, {{store.half(0).data(), work.count()}});
  }

  const std::span entries = workspace.sorter.entries(work.count());
  auto entry = entries.begin();
  SliceInlet in(slices, type.size, unit);
  for (Records piece = in.next(); piece.count != 0; piece = in.next()) {
    for (std::size_t i = 0; i < piece.count; ++i) entry++->record = piece.data + i * type.size;
  }
  workspace.sorter.sort(entries);

  // In strict emulation, the sorted records leave through the other half of the store.
  const DoubleBuffer way_out =
      config_.strict() ? DoubleBuffer(store.half(1).data(), store.half_bytes() / 2) : DoubleBuffer{};
  ChainOutlet out(type, config_.shape.combines ? work.bytes() / 8 : work.bytes(), unit, way_out);
  config_.kernels.gather(entries, out.outlet());
  return out.finish();
}

}  // namespace octad::detail
