#include "collector.hpp"

#include <algorithm>
#include <memory>
#include <octad/detail/out_of_memory.hpp>
#include <utility>

#include "grouping/classifier.hpp"
#include "rows/transfer.hpp"
#include "scheduler.hpp"

namespace octad::detail {
namespace {

struct ResultMemory {
  std::shared_ptr<Budget> budget;  // First, so that it outlives the pages.
  Chain pairs;
  std::unique_ptr<ResultFile> file;
};

}  // namespace

/// Passes a reduce kernel's pairs on a block at a time, since there may be any number of them. It is called from inside
/// the user's `reduce`, which may be `noexcept` or swallow exceptions, so a failure stops the job instead.
class Collector::Output final : public Outlet {
 public:
  Output(Collector& collector, const Place& place, std::size_t expected_bytes, Unit& unit)
      : collector_(collector),
        place_(place),
        unit_(unit),
        pairs_(collector.context_.shape.pair, expected_bytes, unit, collector.context_.workspace(unit).output()) {}
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output() { return_room(); }

  bool make_room(std::size_t bytes) override {
    Job& job = unit_.job();
    return_room();
    try {
      if (job.stopped()) return false;
      if (pairs_.bytes() >= collector_.context_.tuning.block_bytes) pass_on(0);
      pairs_.outlet().make_room(bytes);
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
    if (room.rows != nullptr) pairs_.outlet().room = std::exchange(room, {});
  }

  Collector& collector_;
  Place place_;
  Unit& unit_;
  ChainOutlet pairs_;
};

void Collector::reduce(const Slices& records, std::size_t bytes, std::size_t bucket, std::size_t part, Unit& unit) {
  const RowType& record = context_.shape.record;
  const auto first = std::ranges::find_if(records, [](const Slice& slice) { return slice.rows.count != 0; });
  if (first == records.end()) return;
  SliceInlet in(records, record.size, unit, context_.workspace(unit).input());
  if (diverted_ == nullptr) return reduce(in, rows_in(records), bytes, place_of(first->rows, bucket, part), unit);

  ChainWriter copy(unit.memory(), record, std::min(bytes, context_.tuning.block_bytes));
  for (Rows piece = in.next(); piece.count != 0; piece = in.next()) {
    copy.write(piece);
    if (copy.bytes() >= context_.tuning.block_bytes) diverted_->add(copy.take(), {}, unit);
  }
  diverted_->add(copy.take(), {}, unit);
}

void Collector::reduce(Inlet& records, std::size_t rows, std::size_t bytes, const Place& place, Unit& unit) {
  Workspace& workspace = context_.workspace(unit);
  workspace.expect_values(rows * context_.shape.value_size);
  // Only without a `reduce` is the output's size like the input's.
  Output out(*this, place, context_.shape.reduces ? 0 : bytes, unit);
  out.pass_on(as_user([&] { return context_.kernels.reduce(records, out, workspace, context_.job.stop_flag()); }));
}

Collector::Place Collector::place_of(Rows records, std::size_t bucket, std::size_t part) const {
  std::uint64_t own_partition = 0;
  if (context_.shape.partitions) context_.find_partitions({records.data, 1}, {&own_partition, 1});
  return {own_partition, batch_, bucket, {0, part, 0}};
}

void Collector::add(Chain pairs, std::size_t groups, const Place& place, Unit& unit) {
  Part part{place, std::move(pairs)};
  std::unique_lock lock(mutex_);
  groups_ += groups;
  if (part.pairs.rows == 0) return;
  if (must_spill(part.pairs.bytes)) {
    if (!file_) file_ = std::make_unique<ResultFile>(context_);
    ResultFile& file = *file_;
    lock.unlock();
    part.spilled = file.append(std::exchange(part.pairs, {}), context_.shape.pair, unit);
    context_.spilled_bytes += part.spilled.bytes;
    lock.lock();
  }
  kept_bytes_ += part.pairs.bytes;
  parts_.push_back(std::move(part));
}

// A result keeps at most half of the bound, which leaves the other half to a job that reads it. Beside batches there
// is room for less.
bool Collector::must_spill(std::size_t bytes) const {
  const std::size_t memory = context_.options.memory;
  if (!context_.shape.pair.stageable) return false;
  return kept_bytes_ + bytes > memory / (batch_ == 0 ? 2 : 32) ||
         (batch_ == 0 && context_.job.budget()->used() > memory / 4 * 3);
}

void Collector::begin_batch(double share) {
  share_before_ += batch_++ == 0 ? 0 : share_;
  share_ = share;
  finished_buckets_ = 0;
}

void Collector::finish_bucket() {
  if (diverted_ != nullptr) return;
  const double finished = static_cast<double>(++finished_buckets_) / static_cast<double>(buckets_);
  context_.progress.set_reduced(std::min(share_before_ + share_ * finished, 1.0));
}

std::size_t Collector::partitions() const {
  if (batch_ == 0) return context_.classifier != nullptr ? context_.classifier->partitions() : 1;
  if (context_.shape.partitions) return context_.partitions;
  return context_.options.partitions != 0 ? context_.options.partitions : batch_;
}

// No key is in two buckets, so after spilling, the buckets of all batches are dealt out in order.
std::vector<std::size_t> Collector::partition_of_each_part() const {
  std::vector<std::size_t> numbers;
  if (batch_ == 0 || context_.shape.partitions) {
    for (const auto& [place, pairs, spilled] : parts_) {
      const Classifier* const classifier = context_.classifier;
      numbers.push_back(batch_ == 0 && classifier != nullptr ? classifier->partition_of(place.bucket)
                                                             : place.own_partition);
    }
    return numbers;
  }
  std::size_t first = 0;  // The first part of the bucket.
  for (std::size_t part = 0; part < parts_.size(); ++part) {
    const Place& place = parts_[part].place;
    if (place.batch != parts_[first].place.batch || place.bucket != parts_[first].place.bucket) first = part;
    numbers.push_back(static_cast<std::size_t>(__uint128_t{first} * partitions() / parts_.size()));
  }
  return numbers;
}

void Collector::move_to(ResultData& result) {
  std::ranges::sort(parts_, {}, &Part::place);
  if (file_) file_->seal();
  auto memory = std::make_shared<ResultMemory>(ResultMemory{context_.job.budget(), {}, std::move(file_)});
  const std::vector<std::size_t> numbers = partition_of_each_part();
  std::vector<ResultPage> pages;
  for (std::size_t index = 0; index < parts_.size(); ++index) {
    Part& part = parts_[index];
    if (part.spilled.count != 0) pages.emplace_back(part.spilled).partition = numbers[index];
    for (const Page& page : part.pairs.pages) {
      if (page.rows().count != 0) pages.push_back({page.data(), page.rows().count, numbers[index]});
    }
    result.size += part.spilled.count + part.pairs.rows;
    memory->pairs.append(std::move(part.pairs));
  }
  pages.emplace_back();
  result.pages_and_end = std::move(pages);
  result.stats.groups = groups_;
  result.stats.partitions = partitions();
  result.memory = std::move(memory);
}

}  // namespace octad::detail
