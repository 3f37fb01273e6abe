#include "partition/partition_stage.hpp"

#include <algorithm>
#include <mutex>
#include <utility>

#include "algorithms/sampling.hpp"
#include "job/counting_sort.hpp"
#include "job/tuning.hpp"
#include "partition/run_cutter.hpp"
#include "partition/tuning.hpp"
#include "scheduler/scheduler.hpp"

namespace octad::detail {
namespace {

std::size_t bytes_to_hold(const JobConfig& config) {
  // A stable job's blocks are all held, so that they can be spilled with their places in the input.
  if (config.options.stable) return PartitionStage::hold_all;
  // The job's size can be told once about as much is held as the other workers have on hand.
  const std::size_t block_bytes = config.tuning.block_bytes;
  if (!Classifier::samples(config)) return block_bytes * std::max(config.width - 1, 1U) - block_bytes / 2;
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

void PartitionStage::accept_batch(Records records, ChainWriter& block, Unit& unit) {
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
  if (withdrawn_ || job_.budget()->used() + sizes.block_bytes > sizes.overflow_bytes) {
    block.forecast.starts.clear();
  } else if (has_classifier_ && !classifier_->layout().trivial()) {
    next_.update(block.forecast, tuning::forecast_blocks * sizes.block_bytes);
  }
  block.open(unit.memory());
}

void PartitionStage::end(OpenBlock& block, ChainWriter& missed, Unit& unit) {
  if (block.is_sparse() || !enter()) return block.give_up(missed, workspaces_.of(unit));
  next_.add(block.seal(unit), classifier_->sketches() ? &block.forecast.keys : nullptr, unit);
  finish_one(unit);
}

// Keeps the next stage open until `finish_one`, unless this one has been withdrawn.
bool PartitionStage::enter() {
  const std::lock_guard lock(lock_);
  if (!withdrawn_) ++unfinished_;
  return !withdrawn_;
}

std::vector<std::uint32_t> PartitionStage::slots_with_open_blocks() const {
  std::vector<std::uint32_t> slots;
  for (std::uint32_t slot = 0; slot < open_blocks_.size(); ++slot) {
    if (open_blocks_[slot] && open_blocks_[slot]->is_open()) slots.push_back(slot);
  }
  return slots;
}

Chain PartitionStage::end_open_block(std::uint32_t slot, Unit& unit) {
  ChainWriter missed(unit.memory(), config_.shape.record);
  end(*open_blocks_[slot], missed, unit);
  return missed.take();
}

// Whole blocks, to partition units.

void PartitionStage::Held::add(UnpartitionedBlock input) {
  count += input.records.count;
  bytes += input.records.bytes;
  if (input.records.order != KeyOrder::unknown) run_bytes += input.records.bytes;
  blocks.push_back(std::move(input));
}

Slices PartitionStage::Held::slices() const {
  Slices all;
  for (const UnpartitionedBlock& input : blocks) input.records.add_slices_to(all);
  return all;
}

// The unit that brings the block with which enough are held chooses the buckets. The others go on holding meanwhile.
bool PartitionStage::accept(UnpartitionedBlock& input, std::size_t bytes_to_follow, Unit& unit) {
  std::unique_lock lock(lock_);
  if (withdrawn_) return false;
  if (has_classifier_) {
    ++unfinished_;
    lock.unlock();
    dispatch(std::move(input), unit);
    finish_one(unit);
    return true;
  }
  // Each of the other workers has about as much on hand as this one.
  const std::size_t in_making = (input.records.bytes + bytes_to_follow) * config_.width;
  held_.add(std::move(input));
  if (has_begun_ || held_.bytes - held_.run_bytes < std::max(hold_bytes_, held_.run_bytes)) return true;
  has_begun_ = true;
  ++unfinished_;
  Held seen = std::exchange(held_, {});
  lock.unlock();
  const double share = static_cast<double>(seen.bytes) / static_cast<double>(std::max(in_making, seen.bytes));
  if (!Classifier::samples(config_) || !keys_drift(seen) || !hold_again(seen))
    begin(std::move(seen), progress_.mapped() * share, unit.milestone(), unit);
  finish_one(unit);
  return true;
}

bool PartitionStage::hold_again(Held& seen) {
  const std::lock_guard lock(lock_);
  if (withdrawn_) return false;
  for (UnpartitionedBlock& later : held_.blocks) seen.add(std::move(later));
  std::swap(held_, seen);
  hold_bytes_ = 2 * held_.bytes;
  has_begun_ = false;
  return true;
}

// If a late block's keys lie above or below nearly all the others, those to come would all fall in one range. They
// would not fold with the earlier ones either, so nothing is lost by waiting.
bool PartitionStage::keys_drift(const Held& seen) const {
  const Slices all = seen.slices();
  const std::size_t size = config_.shape.record.size;
  const auto drifts = [&](const UnpartitionedBlock& late) {
    std::vector<const std::byte*> latest;
    for_each_drawn(late.records.slices(), size, tuning::drift_samples,
                   [&](const std::byte* record) { latest.push_back(record); });
    std::ptrdiff_t balance = 0;
    auto next = latest.begin();
    for_each_drawn(all, size, latest.size(), [&](const std::byte* record) {
      balance += int{config_.kernels.order().less(record, *next)} - int{config_.kernels.order().less(*next, record)};
      ++next;
    });
    return 2 * static_cast<std::size_t>(std::abs(balance)) > tuning::drift_samples;
  };
  return std::ranges::any_of(std::span(seen.blocks).last(std::min(seen.blocks.size(), tuning::drift_blocks)), drifts);
}

void PartitionStage::accept_run(Chain records, Unit& unit) {
  if (!std::exchange(has_begun_, true))
    begin({}, 1, unit.milestone(), unit);  // With no records, it chooses one bucket.
  next_.add_run(SortedRun(std::move(records), config_.shape.record.size, unit.milestone()), unit);
}

void PartitionStage::close(Milestone after, Unit& unit) {
  map_end_ = after;
  const bool in_runs = !has_begun_ && 2 * held_.run_bytes > held_.bytes;
  if (!has_begun_) begin(std::exchange(held_, {}), 1, after, unit, in_runs);
  finish_one(unit);
}

void PartitionStage::begin(Held seen, double fraction_seen, Milestone after, Unit& unit, bool in_runs) {
  const double scale = 1 / std::max(fraction_seen, 1.0 / tuning::max_buckets);
  const auto scaled = [scale](std::size_t amount) {
    return static_cast<std::size_t>(static_cast<double>(amount) * scale);
  };
  unit.goes_on_from(after);
  classifier_ = std::make_unique<const Classifier>(
      config_, partitions_, Classifier::Preview{seen.slices(), scaled(seen.count), scaled(seen.bytes), in_runs},
      unit.memory());
  next_.open(classifier_->layout());
  classifier_unit_ = {after.id, unit.milestone().span};
  std::unique_lock lock(lock_);
  has_classifier_ = true;
  Held later = std::exchange(held_, {});
  lock.unlock();
  for (Held* held : {&seen, &later}) {
    for (UnpartitionedBlock& input : held->blocks) dispatch(std::move(input), unit);
  }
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
  const std::lock_guard lock(lock_);
  withdrawn_ = true;
  return std::exchange(held_, {}).blocks;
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
    return next_.add(cut_by_bucket(std::move(input.records), *classifier_, config_, workspaces_.of(unit), unit), unit);
  unit.moves(2 * input.records.bytes);
  DistinctSketch sketch;
  Block block = sort_by_bucket(input.records.slices(), *classifier_, sketch, config_, workspaces_.of(unit), unit);
  block.sequence = input.sequence;
  next_.add(std::move(block), classifier_->sketches() ? &sketch : nullptr, unit);
}

void PartitionStage::finish_one(Unit& unit) {
  if (--unfinished_ == 0) next_.close(map_end_, unit);
}

}  // namespace octad::detail
