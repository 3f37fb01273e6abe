#include "result/collector.hpp"

#include <algorithm>
#include <iterator>
#include <memory>
#include <octad/detail/out_of_memory.hpp>
#include <utility>

#include "records/tuning.hpp"

namespace octad::detail {
namespace {

struct ResultMemory {
  std::shared_ptr<Budget> budget;  // First, so that it outlives the pages.
  Chain pairs;
  std::shared_ptr<ResultFile> file;
};

}  // namespace

// A job with its own `partition` cannot be consumed in pieces, since the order of its partitions cuts across rounds.
Collector::Collector(const Job& job, const JobConfig& config, Progress& progress, MakeFile make_file,
                     PieceConsumer consumer)
    : job_(job),
      config_(config),
      progress_(progress),
      make_file_(std::move(make_file)),
      consumer_(config.shape.partitions ? nullptr : std::move(consumer)) {}

// A result, or a piece of one, keeps the file for longer than the job lasts.
Collector::~Collector() {
  if (file_.use_count() > 1) file_->seal();
}

Collector::Place Collector::place_of(Records records, std::size_t bucket, std::size_t part) const {
  std::uint64_t own_partition = 0;
  if (config_.shape.partitions) config_.find_partitions({records.data, 1}, layout_.partitions, {&own_partition, 1});
  return {own_partition, round_, bucket, {part}};
}

void Collector::add(Chain pairs, std::size_t groups, const Place& place, Unit& unit) {
  // There may be a million parts, which must not each keep a page that is nearly empty.
  if (layout_.shares_buckets() && config_.shape.pair.stageable && pairs.bytes < tuning::min_page_bytes) {
    ChainWriter exact(unit.memory(), config_.shape.pair, pairs.bytes);
    exact.write(pairs.slices());
    pairs = exact.take();
  }
  Part part{place, std::move(pairs)};
  std::unique_lock lock(lock_);
  groups_ += groups;
  if (part.pairs.count == 0) return;
  if (must_spill(part.pairs.bytes)) {
    lock.unlock();
    part.spilled = file().append(std::exchange(part.pairs, {}), config_.shape.pair, unit);
    lock.lock();
  }
  kept_bytes_ += part.pairs.bytes;
  parts_.push_back(std::move(part));
  std::ranges::push_heap(parts_, std::greater{}, &Part::place);
}

ResultFile& Collector::file() {
  const std::lock_guard making(making_file_);
  if (file_) return *file_;
  std::shared_ptr<ResultFile> made = make_file_();
  const std::lock_guard lock(lock_);
  return *(file_ = std::move(made));
}

// A result keeps at most half of the bound in memory, which leaves the other half to a job that reads it. While rounds
// are being grouped there is room for far less, unless each round's part is consumed before the next round. That cannot
// be done in a round of one hot key, which has no buckets.
bool Collector::must_spill(std::size_t bytes) const {
  const std::size_t memory = config_.options.memory;
  if (!config_.shape.pair.stageable) return false;
  if (round_ != 0 && (!consumer_ || finished_.empty())) return kept_bytes_ + bytes > memory / 32;
  return kept_bytes_ + bytes > memory / 2 || job_.budget()->used() > memory / 4 * 3;
}

void Collector::begin_round(double share, std::size_t partitions) {
  share_before_ += round_++ == 0 ? 0 : share_;
  share_ = share;
  layout_.partitions = partitions;
  await_buckets(0);
}

void Collector::expect(const BucketLayout& layout) {
  layout_ = layout;
  await_buckets(layout.buckets());
}

void Collector::await_buckets(std::size_t buckets) {
  const std::lock_guard lock(lock_);
  finished_.assign(buckets, false);
  first_unfinished_ = 0;
}

void Collector::skip_bucket(std::size_t bucket) {
  const std::lock_guard lock(lock_);
  mark_finished(bucket);
}

void Collector::mark_finished(std::size_t bucket) {
  finished_[bucket] = true;
  while (first_unfinished_ != finished_.size() && finished_[first_unfinished_]) ++first_unfinished_;
}

// The worker that is calling the consumer also takes what the others finish meanwhile, so that none of them waits.
void Collector::finish_bucket(std::size_t bucket, Unit& unit) {
  std::unique_lock lock(lock_);
  mark_finished(bucket);
  const double finished = static_cast<double>(first_unfinished_) / static_cast<double>(finished_.size());
  progress_.set_reduced(std::min(share_before_ + share_ * finished, 1.0));
  if (!consumer_ || std::exchange(consuming_, true)) return;
  while (!job_.stopped()) {
    std::vector<Part> parts = take_finished_parts();
    if (parts.empty()) break;
    std::shared_ptr<ResultFile> file = file_;
    lock.unlock();
    const Unit::Transfer timed(unit);
    unit.goes_on_from(last_consumed_);
    auto piece = std::make_shared<ResultData>();
    const std::vector<std::size_t> in_one_partition(parts.size());
    lay_out(std::move(parts), in_one_partition, std::move(file), *piece);
    piece->stats.partitions = 1;
    as_user([&] { consumer_(std::move(piece)); });
    last_consumed_ = unit.milestone();
    lock.lock();
  }
  consuming_ = false;
}

std::vector<Collector::Part> Collector::take_finished_parts() {
  const Place end{.round = round_, .bucket = first_unfinished_};
  std::vector<Part> parts;
  for (; !parts_.empty() && parts_.front().place < end; parts_.pop_back()) {
    std::ranges::pop_heap(parts_, std::greater{}, &Part::place);
    kept_bytes_ -= parts_.back().pairs.bytes;
    parts.push_back(std::move(parts_.back()));
  }
  return parts;
}

std::size_t Collector::partitions() const {
  if (round_ == 0 || config_.shape.partitions) return layout_.partitions;
  return config_.options.partitions != 0 ? config_.options.partitions : round_;
}

// No key is in two buckets, so after spilling, the buckets of all rounds are shared out among the partitions in order.
std::vector<std::size_t> Collector::partition_of_each_part() const {
  std::vector<std::size_t> numbers;
  if (round_ == 0 || config_.shape.partitions) {
    for (const Part& part : parts_)
      numbers.push_back(config_.shape.partitions ? part.place.own_partition : layout_.partition_of(part.place.bucket));
    return numbers;
  }
  std::size_t first = 0;  // The first part of the bucket.
  for (std::size_t part = 0; part < parts_.size(); ++part) {
    const Place& place = parts_[part].place;
    if (place.round != parts_[first].place.round || place.bucket != parts_[first].place.bucket) first = part;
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
  auto memory = std::make_shared<ResultMemory>(ResultMemory{job_.budget(), {}, std::move(file)});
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
  result.sorted = config_.options.sorted && !config_.shape.partitions;
  result.pages_and_end = std::move(pages);
  result.memory = std::move(memory);
}

}  // namespace octad::detail
