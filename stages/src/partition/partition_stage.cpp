#include "partition/partition_stage.hpp"

#include <algorithm>
#include <utility>

#include "job/tuning.hpp"
#include "partition/tuning.hpp"
#include "scheduler/scheduler.hpp"

namespace octad::detail {
namespace {

std::size_t bytes_to_hold(const JobContext& context) {
  if (context.options.stable) return PartitionStage::hold_all;  // So that they can be spilled with their places.
  if (!Classifier::samples(context)) return context.tuning.block_bytes / 2;
  // What cannot be folded stays in memory anyway, and a sample of all of it is right for any order of input.
  return context.shape.combines ? context.tuning.fold_bytes : PartitionStage::hold_all;
}

Block whole_page(Page page, std::size_t bytes, Memory memory) {
  Buffer buffer;
  const std::span<Block::Start> starts = buffer.scratch<Block::Start>(memory, 2);
  starts[0] = {};
  starts[1] = {page.records().count, bytes};
  return {std::move(page).release(), std::move(buffer)};
}

}  // namespace

PartitionStage::PartitionStage(JobContext& context, Router& router, std::size_t least_held)
    : Stage(UnitKind::partition),
      context_(context),
      router_(router),
      hold_bytes_(std::max(least_held, bytes_to_hold(context))) {}

void PartitionStage::accept(Chain records, const Sequence& sequence, std::size_t bytes_to_follow, Unit& unit) {
  Unpartitioned input{std::move(records), sequence, unit.id()};
  std::unique_lock lock(mutex_);
  if (classifier_) {
    lock.unlock();
    return dispatch(std::move(input), unit);
  }
  const std::size_t block_bytes = input.records.bytes;
  held_bytes_ += block_bytes;
  held_.push_back(std::move(input));
  if (held_bytes_ < hold_bytes_) return;
  // Each of the other workers has about as much in the making.
  const std::size_t in_making = (block_bytes + bytes_to_follow) * context_.job.width();
  begin(context_.progress.mapped() * static_cast<double>(held_bytes_) /
            static_cast<double>(std::max(in_making, held_bytes_)),
        unit);
}

void PartitionStage::accept_run(Chain records, Unit& unit) {
  {
    const std::lock_guard lock(mutex_);
    if (!classifier_) begin(1, unit);  // Having seen nothing, it makes one bucket.
  }
  router_.add_run(SortedRun(std::move(records), context_.shape.record.size, unit.id()), unit);
}

void PartitionStage::close(UnitId after, Unit& unit) {
  map_end_ = after;
  if (!classifier_) begin(1, unit);
  finish_one(unit);
}

void PartitionStage::begin(double fraction_seen, Unit& unit) {
  Slices seen;
  std::size_t count = 0;
  for (const Unpartitioned& input : held_) {
    input.records.add_slices_to(seen);
    count += input.records.count;
  }
  const double scale = 1 / std::max(fraction_seen, 1.0 / tuning::max_buckets);
  const auto scaled = [scale](std::size_t amount) {
    return static_cast<std::size_t>(static_cast<double>(amount) * scale);
  };
  auto classifier = std::make_unique<const Classifier>(context_, seen, scaled(count), scaled(held_bytes_), unit);
  router_.open(*classifier);
  classifier_unit_ = map_end_ != 0 ? map_end_ : unit.id();
  classifier_ = std::move(classifier);
  for (Unpartitioned& input : std::exchange(held_, {})) dispatch(std::move(input), unit);
}

void PartitionStage::dispatch(Unpartitioned input, Unit& unit) {
  if (!classifier_->trivial()) {
    ++unfinished_;
    return unit.push(*this, tickets_.issue(std::move(input)), Level::partition);
  }
  const std::size_t record_bytes = divide_up(input.records.bytes, input.records.count);
  for (Page& page : input.records.pages) {
    const std::size_t bytes = page.records().count * record_bytes;
    Block block = whole_page(std::move(page), bytes, unit.memory());
    block.sequence = input.sequence;
    block.producer = input.producer;
    router_.add(std::move(block), nullptr, unit);
  }
}

bool PartitionStage::backed_up() const {
  const Job& job = context_.job;
  const std::size_t backlog = unfinished_.load(std::memory_order_relaxed);
  if (job.scheduler().outranked(job)) return backlog > job.width() * tuning::outranked_backlog_per_worker;
  return backlog > job.width() * tuning::backlog_per_worker || router_.waiting_waves() > 1;
}

std::size_t PartitionStage::distinct_keys() const { return router_.counted_keys(); }

void PartitionStage::execute(std::uint32_t ticket, Unit& unit) {
  {
    const Unpartitioned input = tickets_.redeem(ticket);
    unit.follows(input.producer);
    unit.follows(classifier_unit_);
    unit.moves(2 * input.records.bytes);
    DistinctSketch sketch;
    Block block = sort_by_bucket(input.records, *classifier_, sketch, context_, unit);
    block.sequence = input.sequence;
    router_.add(std::move(block), classifier_->sketches() ? &sketch : nullptr, unit);
  }
  finish_one(unit);
}

void PartitionStage::finish_one(Unit& unit) {
  if (--unfinished_ == 0) router_.close(map_end_, unit);
}

}  // namespace octad::detail
