#include "result/collector.hpp"

#include <algorithm>
#include <iterator>
#include <memory>
#include <octad/detail/out_of_memory.hpp>
#include <utility>

#include "job/classifier.hpp"
#include "records/transfer.hpp"
#include "scheduler/scheduler.hpp"

namespace octad::detail {
namespace {

struct ResultMemory {
  std::shared_ptr<Budget> budget;  // First, so that it outlives the pages.
  Chain pairs;
  std::shared_ptr<ResultFile> file;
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

  bool flush_and_reserve(std::size_t bytes) override {
    Job& job = unit_.job();
    return_room();
    try {
      if (job.stopped()) return false;
      if (pairs_.bytes() >= collector_.context_.tuning.block_bytes) pass_on(0);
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

  Collector& collector_;
  Place place_;
  Unit& unit_;
  ChainOutlet pairs_;
};

// The order of a job's own partitions cuts across its batches.
Collector::Collector(JobContext& context, PieceConsumer consumer)
    : context_(context), consumer_(context.shape.partitions ? nullptr : std::move(consumer)) {}

// A result, or a piece of one, keeps the file for longer than the job lasts.
Collector::~Collector() {
  if (file_.use_count() > 1) file_->seal();
}

void Collector::reduce(const Slices& records, std::size_t bytes, std::size_t bucket, std::size_t part, Unit& unit) {
  const RecordType& type = context_.shape.record;
  const auto first = std::ranges::find_if(records, [](const Slice& slice) { return slice.records.count != 0; });
  if (first == records.end()) return;
  SliceInlet in(records, type.size, unit, context_.workspace(unit).input());
  if (diverted_ == nullptr) return reduce(in, count_in(records), bytes, place_of(first->records, bucket, part), unit);

  ChainWriter copy(unit.memory(), type, std::min(bytes, context_.tuning.block_bytes));
  for (Records piece = in.next(); piece.count != 0; piece = in.next()) {
    copy.write(piece);
    if (copy.bytes() >= context_.tuning.block_bytes) diverted_->add(copy.take(), {}, unit);
  }
  diverted_->add(copy.take(), {}, unit);
}

void Collector::reduce(Inlet& records, std::size_t count, std::size_t bytes, const Place& place, Unit& unit) {
  Workspace& workspace = context_.workspace(unit);
  workspace.expect_values(count * context_.shape.value_size);
  // Only without a `reduce` is the output's size like the input's.
  Output out(*this, place, context_.shape.reduces ? 0 : bytes, unit);
  out.pass_on(as_user([&] { return context_.kernels.reduce(records, out, workspace, context_.job.stop_flag()); }));
}

Collector::Place Collector::place_of(Records records, std::size_t bucket, std::size_t part) const {
  std::uint64_t own_partition = 0;
  if (context_.shape.partitions) context_.find_partitions({records.data, 1}, context_.partitions, {&own_partition, 1});
  return {own_partition, batch_, bucket, {part}};
}

void Collector::add(Chain pairs, std::size_t groups, const Place& place, Unit& unit) {
  Part part{place, std::move(pairs)};
  std::unique_lock lock(mutex_);
  groups_ += groups;
  if (part.pairs.count == 0) return;
  if (must_spill(part.pairs.bytes)) {
    if (!file_) file_ = std::make_shared<ResultFile>(context_);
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
// is room for less, unless the batch's is consumed before the next. A batch of one key has no buckets, so it is not.
bool Collector::must_spill(std::size_t bytes) const {
  const std::size_t memory = context_.options.memory;
  if (!context_.shape.pair.stageable) return false;
  if (batch_ != 0 && (!consumer_ || finished_.empty())) return kept_bytes_ + bytes > memory / 32;
  return kept_bytes_ + bytes > memory / 2 || context_.job.budget()->used() > memory / 4 * 3;
}

void Collector::begin_batch(double share) {
  share_before_ += batch_++ == 0 ? 0 : share_;
  share_ = share;
  expect(0);
}

void Collector::expect(std::size_t buckets) {
  const std::lock_guard lock(mutex_);
  finished_.assign(buckets, false);
  first_unfinished_ = 0;
}

void Collector::skip_bucket(std::size_t bucket) {
  const std::lock_guard lock(mutex_);
  mark_finished(bucket);
}

void Collector::mark_finished(std::size_t bucket) {
  finished_[bucket] = true;
  while (first_unfinished_ != finished_.size() && finished_[first_unfinished_]) ++first_unfinished_;
}

// The worker that is consuming also takes what the others finish meanwhile, so none waits.
void Collector::finish_bucket(std::size_t bucket, Unit& unit) {
  if (diverted_ != nullptr) return;
  std::unique_lock lock(mutex_);
  mark_finished(bucket);
  const double finished = static_cast<double>(first_unfinished_) / static_cast<double>(finished_.size());
  context_.progress.set_reduced(std::min(share_before_ + share_ * finished, 1.0));
  if (!consumer_ || std::exchange(consuming_, true)) return;
  const Unit::Transfer timed(unit);
  while (!context_.job.stopped()) {
    std::vector<Part> parts = take_finished_parts();
    if (parts.empty()) break;
    std::shared_ptr<ResultFile> file = file_;
    lock.unlock();
    auto piece = std::make_shared<ResultData>();
    const std::vector<std::size_t> in_one_partition(parts.size());
    lay_out(std::move(parts), in_one_partition, std::move(file), *piece);
    piece->stats.partitions = 1;
    as_user([&] { consumer_(std::move(piece)); });
    lock.lock();
  }
  consuming_ = false;
}

std::vector<Collector::Part> Collector::take_finished_parts() {
  const Place end{.batch = batch_, .bucket = first_unfinished_};
  const auto finished = std::ranges::partition(parts_, [&](const Part& part) { return part.place >= end; });
  std::vector<Part> parts(std::make_move_iterator(finished.begin()), std::make_move_iterator(finished.end()));
  parts_.erase(finished.begin(), finished.end());
  for (const Part& part : parts) kept_bytes_ -= part.pairs.bytes;
  std::ranges::sort(parts, {}, &Part::place);
  return parts;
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
  const std::vector<std::size_t> numbers = partition_of_each_part();
  lay_out(std::move(parts_), numbers, file_, result);
  result.stats.groups = groups_;
  result.stats.partitions = partitions();
}

void Collector::lay_out(std::vector<Part> parts, const std::vector<std::size_t>& numbers,
                        std::shared_ptr<ResultFile> file, ResultData& result) const {
  auto memory = std::make_shared<ResultMemory>(ResultMemory{context_.job.budget(), {}, std::move(file)});
  std::vector<ResultPage> pages;
  for (std::size_t index = 0; index < parts.size(); ++index) {
    Part& part = parts[index];
    if (part.spilled.count != 0) pages.emplace_back(part.spilled).partition = numbers[index];
    for (const Page& page : part.pairs.pages) {
      if (page.records().count != 0) pages.push_back({page.data(), page.records().count, numbers[index]});
    }
    result.size += part.spilled.count + part.pairs.count;
    memory->pairs.append(std::move(part.pairs));
  }
  pages.emplace_back();
  result.pages_and_end = std::move(pages);
  result.memory = std::move(memory);
}

}  // namespace octad::detail
