#include "reduce/reducer.hpp"

#include <algorithm>
#include <octad/detail/out_of_memory.hpp>
#include <utility>

#include "records/transfer.hpp"
#include "scheduler/scheduler.hpp"

namespace octad::detail {
namespace {

/// Passes the reduce kernel's pairs to the collector a block at a time, since there may be any number of them. It is
/// called from inside the user's `reduce`, which may be `noexcept` or swallow exceptions, so a failure here stops the
/// job instead of throwing.
class PairOutlet final : public Outlet {
 public:
  PairOutlet(const JobConfig& config, Collector& collector, const Collector::Place& place, std::size_t expected_bytes,
             DoubleBuffer halves, Unit& unit)
      : block_bytes_(config.tuning.block_bytes),
        collector_(collector),
        place_(place),
        unit_(unit),
        pairs_(config.shape.pair, expected_bytes, unit, halves) {}
  PairOutlet(const PairOutlet&) = delete;
  PairOutlet& operator=(const PairOutlet&) = delete;
  ~PairOutlet() { return_room(); }

  bool flush_and_reserve(std::size_t bytes) override {
    Job& job = unit_.job();
    return_room();
    try {
      if (job.stopped()) return false;
      if (pairs_.bytes() >= block_bytes_) pass_on(0);
      pairs_.outlet().flush_and_reserve(bytes);
      room = pairs_.outlet().room;
      return true;
    } catch (...) {
      job.scheduler().stop(job, std::current_exception());
      return false;
    }
  }

  void pass_on(std::size_t groups) {
    return_room();
    Chain pairs = pairs_.finish();
    unit_.moves(pairs.bytes);
    collector_.add(std::move(pairs), groups, place_, unit_);
    ++place_.sequence.back();
  }

 private:
  void return_room() noexcept {
    if (room.records != nullptr) pairs_.outlet().room = std::exchange(room, {});
  }

  std::size_t block_bytes_;
  Collector& collector_;
  Collector::Place place_;
  Unit& unit_;
  ChainOutlet pairs_;
};

}  // namespace

void Reducer::reduce(const Slices& records, std::size_t bytes, std::size_t bucket, std::size_t part, Unit& unit) {
  const auto first = std::ranges::find_if(records, [](const Slice& slice) { return slice.records.count != 0; });
  if (first == records.end()) return;
  SliceInlet in(records, config_.shape.record.size, unit, workspaces_.of(unit).input());
  if (diverted_ != nullptr) return divert(in, bytes, unit);
  if (collector_.layout().shares_buckets()) return reduce_each_partition(records, bucket, part, unit);
  reduce(in, count_in(records), bytes, collector_.place_of(first->records, bucket, part), unit);
}

void Reducer::reduce_each_partition(const Slices& records, std::size_t bucket, std::size_t part, Unit& unit) {
  const RecordType& type = config_.shape.record;
  const std::span entries = workspaces_.of(unit).sorter.entries(count_in(records));
  auto entry = entries.begin();
  for (const Slice& slice : records) {
    for (std::size_t i = 0; i < slice.records.count; ++i, ++entry) {
      entry->record = slice.records.data + i * type.size;
      config_.find_partitions({entry->record, 1}, collector_.layout().partitions, {&entry->digit, 1});
    }
  }
  std::ranges::stable_sort(entries, {}, &SortEntry::digit);
  for (auto first = entries.begin(), last = first; first != entries.end() && !unit.job().stopped(); first = last) {
    last = std::ranges::upper_bound(first, entries.end(), first->digit, {}, &SortEntry::digit);
    ChainWriter out(unit.memory(), type, static_cast<std::size_t>(last - first) * type.size);
    config_.kernels.gather({first, last}, out);
    const Chain partition = out.take();
    const Slices slices = partition.slices();
    SliceInlet in(slices, type.size, unit, workspaces_.of(unit).input());
    reduce(in, partition.count, partition.bytes, collector_.place_of({first->record, 1}, bucket, part), unit);
  }
}

void Reducer::reduce(Inlet& records, std::size_t count, std::size_t bytes, const Collector::Place& place, Unit& unit) {
  Workspace& workspace = workspaces_.of(unit);
  workspace.expect_values(count * config_.shape.value_size);
  // The input's size says something about the output's only in a job that has no `reduce`.
  PairOutlet out(config_, collector_, place, config_.shape.reduces ? 0 : bytes, workspace.output(), unit);
  out.pass_on(as_user([&] { return config_.kernels.reduce(records, out, workspace, unit.job().stop_flag()); }));
}

void Reducer::finish_bucket(std::size_t bucket, Unit& unit) {
  if (diverted_ == nullptr) collector_.finish_bucket(bucket, unit);
}

void Reducer::divert(Inlet& records, std::size_t bytes, Unit& unit) {
  ChainWriter copy(unit.memory(), config_.shape.record, std::min(bytes, config_.tuning.block_bytes));
  for (Records piece = records.next(); piece.count != 0; piece = records.next()) {
    copy.write(piece);
    if (copy.bytes() >= config_.tuning.block_bytes) diverted_->add(copy.take(), {}, unit);
  }
  diverted_->add(copy.take(), {}, unit);
}

}  // namespace octad::detail
