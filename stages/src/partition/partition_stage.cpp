#include "partition/partition_stage.hpp"

#include <algorithm>
#include <utility>

#include "algorithms/sampling.hpp"
#include "job/tuning.hpp"
#include "partition/counting_sort.hpp"
#include "partition/run_cutter.hpp"
#include "partition/tuning.hpp"
#include "scheduler/scheduler.hpp"

namespace octad::detail {
namespace {

std::size_t bytes_to_hold(const JobConfig& config) {
  // A stable job's blocks are all held, so that they can be spilled with their places in the input.
  if (config.options.stable) return PartitionStage::hold_all;
  if (!Classifier::samples(config)) return config.tuning.block_bytes / 2;
  // What cannot be folded stays in memory anyway, and a sample of all of it is right for any order of input.
  return config.shape.combines ? config.tuning.fold_bytes : PartitionStage::hold_all;
}

// A job that asks for the paper's partitions, sorting or local store gets the paper's partition units too.
bool may_have_open_blocks(const JobConfig& config) {
  const RunOptions& options = config.options;
  return options.partitions == 0 && options.grouping != Grouping::sort && !options.stable && !config.strict() &&
         !config.shape.partitions;
}

Block whole_page(Page page, std::size_t bytes, Memory memory) {
  Buffer buffer;
  const std::span<Block::Start> starts = buffer.scratch<Block::Start>(memory, 2);
  starts[0] = {};
  starts[1] = {page.records().count, bytes};
  return {std::move(page).release(), std::move(buffer)};
}

}  // namespace

PartitionStage::PartitionStage(const JobConfig& config, Workspaces& workspaces, const Progress& progress,
                               const Job& job, PartitionedSink& next, Options options)
    : Stage(UnitKind::partition),
      config_(config),
      workspaces_(workspaces),
      progress_(progress),
      job_(job),
      next_(next),
      partitions_(options.partitions),
      hold_bytes_(std::max(options.least_held, bytes_to_hold(config))),
      open_blocks_(may_have_open_blocks(config) ? config.slots : 0) {}

// Batches, into open blocks.

void PartitionStage::accept_batch(Records records, std::size_t /*bytes_to_follow*/, ChainWriter& block, Unit& unit) {
  if (open_blocks_.empty()) return block.write(records);
  std::unique_ptr<OpenBlock>& direct = open_blocks_[unit.slot()];
  if (!direct) direct = std::make_unique<OpenBlock>(config_);
  if (!direct->is_open() && direct->has_rested(records)) open(*direct, unit);
  if (!direct->is_open()) return block.write(records);
  direct->add(records, *classifier_, block, unit);
  if (direct->is_done()) end(*direct, block, unit);
}

// Near the memory bound no block is opened, so that records come as whole blocks, where the spill switch sees them.
void PartitionStage::open(OpenBlock& block, Unit& unit) {
  const Tuning& sizes = config_.tuning;
  {
    const std::lock_guard lock(mutex_);
    if (withdrawn_ || job_.budget()->used() + sizes.block_bytes > sizes.overflow_bytes) {
      block.forecast.starts.clear();
    } else if (classifier_ && !classifier_->layout().trivial()) {
      next_.update(block.forecast, tuning::forecast_blocks * sizes.block_bytes);
    }
  }
  block.open(unit.memory());
}

void PartitionStage::end(OpenBlock& block, ChainWriter& missed, Unit& unit) {
  std::unique_lock lock(mutex_);
  if (!withdrawn_ && !block.is_sparse())
    return next_.add(block.seal(unit), classifier_->sketches() ? &block.forecast.keys : nullptr, unit);
  lock.unlock();
  block.give_up(missed, workspaces_.of(unit));
}

void PartitionStage::end_open_blocks(BlockSink& rest, Unit& unit) {
  for (const std::unique_ptr<OpenBlock>& block : open_blocks_) {
    if (!block || !block->is_open()) continue;
    ChainWriter missed(unit.memory(), config_.shape.record);
    end(*block, missed, unit);
    if (missed.bytes() != 0) rest.accept(missed.take(), {}, 0, unit);
  }
}

// Whole blocks, to partition units.

void PartitionStage::accept(Chain records, const Sequence& sequence, std::size_t bytes_to_follow, Unit& unit) {
  UnpartitionedBlock input{std::move(records), sequence, unit.id()};
  std::unique_lock lock(mutex_);
  if (classifier_) {
    lock.unlock();
    return dispatch(std::move(input), unit);
  }
  const std::size_t block_bytes = input.records.bytes;
  held_bytes_ += block_bytes;
  if (input.records.order != KeyOrder::unknown) held_run_bytes_ += block_bytes;
  held_.push_back(std::move(input));
  if (held_bytes_ - held_run_bytes_ < std::max(hold_bytes_, held_run_bytes_)) return;
  if (Classifier::samples(config_) && keys_drift()) {
    hold_bytes_ = 2 * held_bytes_;
    return;
  }
  // Each of the other workers has about as much on hand as this one.
  const std::size_t in_making = (block_bytes + bytes_to_follow) * config_.width;
  begin(progress_.mapped() * static_cast<double>(held_bytes_) / static_cast<double>(std::max(in_making, held_bytes_)),
        unit);
}

// If the last block's keys lie above or below nearly all the others, those to come would all fall in one range. They
// would not fold with the earlier ones either, so nothing is lost by waiting.
bool PartitionStage::keys_drift() const {
  Slices all;
  for (const UnpartitionedBlock& input : held_) input.records.add_slices_to(all);
  const std::size_t size = config_.shape.record.size;
  std::vector<const std::byte*> latest;
  for_each_drawn(held_.back().records.slices(), size, tuning::drift_samples,
                 [&](const std::byte* record) { latest.push_back(record); });
  std::ptrdiff_t balance = 0;
  auto next = latest.begin();
  for_each_drawn(all, size, latest.size(), [&](const std::byte* record) {
    balance += int{config_.kernels.order().less(record, *next)} - int{config_.kernels.order().less(*next, record)};
    ++next;
  });
  return 2 * static_cast<std::size_t>(std::abs(balance)) > tuning::drift_samples;
}

void PartitionStage::accept_run(Chain records, Unit& unit) {
  {
    const std::lock_guard lock(mutex_);
    if (!classifier_) begin(1, unit);  // Having seen no records, it chooses one bucket.
  }
  next_.add_run(SortedRun(std::move(records), config_.shape.record.size, unit.id()), unit);
}

void PartitionStage::close(UnitId after, Unit& unit) {
  map_end_ = after;
  if (!classifier_) begin(1, unit, 2 * held_run_bytes_ > held_bytes_);
  finish_one(unit);
}

void PartitionStage::begin(double fraction_seen, Unit& unit, bool in_runs) {
  Slices seen;
  std::size_t count = 0;
  for (const UnpartitionedBlock& input : held_) {
    input.records.add_slices_to(seen);
    count += input.records.count;
  }
  const double scale = 1 / std::max(fraction_seen, 1.0 / tuning::max_buckets);
  const auto scaled = [scale](std::size_t amount) {
    return static_cast<std::size_t>(static_cast<double>(amount) * scale);
  };
  auto classifier = std::make_unique<const Classifier>(
      config_, partitions_, Classifier::Preview{seen, scaled(count), scaled(held_bytes_), in_runs}, unit.memory());
  next_.open(classifier->layout());
  classifier_unit_ = map_end_ != 0 ? map_end_ : unit.id();
  classifier_ = std::move(classifier);
  for (UnpartitionedBlock& input : std::exchange(held_, {})) dispatch(std::move(input), unit);
}

bool PartitionStage::is_cut(const UnpartitionedBlock& input) const {
  return classifier_->layout().of_runs && input.records.order != KeyOrder::unknown;
}

void PartitionStage::dispatch(UnpartitionedBlock input, Unit& unit) {
  if (!classifier_->layout().trivial() || is_cut(input)) {
    ++unfinished_;
    return unit.push(*this, tickets_.issue(std::move(input)), Level::partition);
  }
  const std::size_t record_bytes = divide_up(input.records.bytes, input.records.count);
  for (Page& page : input.records.pages) {
    const std::size_t bytes = page.records().count * record_bytes;
    Block block = whole_page(std::move(page), bytes, unit.memory());
    block.sequence = input.sequence;
    block.producer = input.producer;
    next_.add(std::move(block), nullptr, unit);
  }
}

std::vector<UnpartitionedBlock> PartitionStage::withdraw() {
  const std::lock_guard lock(mutex_);
  withdrawn_ = true;
  return std::exchange(held_, {});
}

bool PartitionStage::backed_up() const {
  const std::size_t backlog = unfinished_.load(std::memory_order_relaxed);
  if (job_.scheduler().outranked(job_)) return backlog > config_.width * tuning::outranked_backlog_per_worker;
  return backlog > config_.width * tuning::backlog_per_worker || next_.backed_up();
}

void PartitionStage::execute(std::uint32_t ticket, Unit& unit) {
  partition(tickets_.redeem(ticket), unit);
  finish_one(unit);
}

void PartitionStage::partition(UnpartitionedBlock input, Unit& unit) {
  unit.follows(input.producer);
  unit.follows(classifier_unit_);
  if (is_cut(input))
    return next_.add(cut_by_bucket(std::move(input.records), *classifier_, config_, workspaces_.of(unit), unit));
  unit.moves(2 * input.records.bytes);
  DistinctSketch sketch;
  Block block = sort_by_bucket(input.records, *classifier_, sketch, config_, workspaces_.of(unit), unit);
  block.sequence = input.sequence;
  next_.add(std::move(block), classifier_->sketches() ? &sketch : nullptr, unit);
}

void PartitionStage::finish_one(Unit& unit) {
  if (--unfinished_ == 0) next_.close(map_end_, unit);
}

}  // namespace octad::detail
