#include "spill/spill_switch.hpp"

#include <utility>

#include "scheduler/scheduler.hpp"
#include "spill/tuning.hpp"

namespace octad::detail {
namespace {

// A job that asks for the paper's partitions, sorting or local store gets its partition units too.
bool may_fill_blocks_directly(const JobContext& context) {
  const RunOptions& options = context.options;
  return options.partitions == 0 && options.grouping != Grouping::sort && !options.stable && !context.strict() &&
         !context.shape.partitions;
}

}  // namespace

SpillSwitch::SpillSwitch(JobContext& context, Collector& collector)
    : Stage(UnitKind::partition),
      context_(context),
      collector_(collector),
      in_memory_(std::make_unique<Grouper>(context, collector, 0)),
      open_blocks_(may_fill_blocks_directly(context) ? context.job.scheduler().workers() : 0),
      spilled_(context, collector) {}

void SpillSwitch::accept(Chain records, const Sequence& sequence, std::size_t bytes_to_follow, Unit& unit) {
  std::unique_lock lock(mutex_);
  if (!spills(records, unit)) return in_memory_->partition.accept(std::move(records), sequence, bytes_to_follow, unit);
  lock.unlock();
  partitions_->add(std::move(records), sequence, unit);
}

void SpillSwitch::accept_batch(Records records, std::size_t /*bytes_to_follow*/, ChainWriter& block, Unit& unit) {
  if (open_blocks_.empty()) return block.write(records);
  std::unique_ptr<OpenBlock>& direct = open_blocks_[unit.slot()];
  if (!direct) direct = std::make_unique<OpenBlock>(context_);
  if (!direct->is_open() && direct->has_rested(records)) open(*direct, unit);
  if (!direct->is_open()) return block.write(records);
  direct->add(records, block, unit);
  if (direct->is_done()) seal(*direct, block, unit);
}

// Near the bound it stays closed, and the ordinary blocks find out when to spill.
void SpillSwitch::open(OpenBlock& block, Unit& unit) {
  {
    const std::lock_guard lock(mutex_);
    if (partitions_ || context_.job.budget()->used() + context_.tuning.block_bytes > context_.tuning.overflow_bytes) {
      block.forecast.starts.clear();
    } else {
      in_memory_->router.update(block.forecast);
    }
  }
  block.open(unit);
}

void SpillSwitch::seal(OpenBlock& block, ChainWriter& missed, Unit& unit) {
  std::unique_lock lock(mutex_);
  if (!partitions_ && !block.is_sparse()) {
    const auto& [classifier, starts, keys] = block.forecast;
    return in_memory_->router.add(block.seal(unit), classifier->sketches() ? &keys : nullptr, unit);
  }
  lock.unlock();
  block.give_up(missed, unit);
}

void SpillSwitch::accept_run(Chain records, Unit& unit) {
  std::unique_lock lock(mutex_);
  if (!spills(records, unit)) return in_memory_->partition.accept_run(std::move(records), unit);
  lock.unlock();
  partitions_->add(std::move(records), {}, unit);
}

bool SpillSwitch::spills(const Chain& records, Unit& unit) {
  const std::size_t to_begin = tuning::min_range_partitions * divide_up(records.bytes, records.count);
  if (!partitions_ && context_.job.budget()->used() + to_begin > context_.tuning.overflow_bytes)
    overflow(records, unit);
  return partitions_ != nullptr;
}

// Records that are already in tables, runs and merges are left to finish, and the collector passes them on in place of
// reducing them. So no stage has to know of the disk.
void SpillSwitch::overflow(const Chain& records, Unit& unit) {
  PartitionStage& partition = in_memory_->partition;
  std::vector<PartitionStage::Unpartitioned> held = partition.withdraw();
  // A stable job's blocks are too small to cut, and are first put in order as one pile.
  const std::size_t count = context_.options.stable ? 1 : SpillPartitions::most(context_, records.count, records.bytes);
  Slices sample;
  if (context_.options.sorted && count > 1) {
    records.add_slices_to(sample);
    for (const auto& block : held) block.records.add_slices_to(sample);
  }
  partitions_ = std::make_unique<SpillPartitions>(context_, count, sample, unit);
  collector_.divert_to(partitions_.get());
  if (partition.has_begun()) partition.close(unit.id(), unit);
  unwritten_ = held.size();
  for (auto& block : held) unit.push(*this, withdrawn_.issue(std::move(block)), Level::partition);
}

void SpillSwitch::close(UnitId after, Unit& unit) {
  if (!context_.shuffles()) return;
  for (const std::unique_ptr<OpenBlock>& block : open_blocks_) {
    if (!block || !block->is_open()) continue;
    ChainWriter missed(unit.memory(), context_.shape.record);
    seal(*block, missed, unit);
    if (missed.bytes() != 0) accept(missed.take(), {}, 0, unit);
  }
  partitions_ ? context_.job.when_idle(*this, all_written) : in_memory_->partition.close(after, unit);
}

void SpillSwitch::execute(std::uint32_t ticket, Unit& unit) {
  if (ticket == all_written) {
    collector_.divert_to(nullptr);
    in_memory_.reset();
    return spilled_.start(std::move(partitions_), unit);
  }
  PartitionStage::Unpartitioned block = withdrawn_.redeem(ticket);
  unit.follows(block.producer);
  partitions_->add(std::move(block.records), block.sequence, unit);
  --unwritten_;
}

Grouping SpillSwitch::grouping(std::size_t pairs) const {
  return in_memory_ ? in_memory_->router.grouping(pairs) : spilled_.grouping();
}

}  // namespace octad::detail
