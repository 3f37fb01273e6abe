#include "spill/spill_switch.hpp"

#include <utility>
#include <vector>

#include "spill/tuning.hpp"

namespace octad::detail {

SpillSwitch::SpillSwitch(const JobConfig& config, Workspaces& workspaces, const TempFolder& folder,
                         std::unique_ptr<Grouper> in_memory, Reducer& reducer, SpillStage& spilled)
    : Stage(UnitKind::partition),
      config_(config),
      workspaces_(workspaces),
      folder_(folder),
      reducer_(reducer),
      spilled_(spilled),
      in_memory_(std::move(in_memory)),
      partition_(in_memory_->partition()) {}

void SpillSwitch::accept(Chain records, const Sequence& sequence, std::size_t bytes_to_follow, Unit& unit) {
  UnpartitionedBlock block{std::move(records), sequence, unit.milestone()};
  if (!is_near_bound(block.records, unit) && partition_.accept(block, bytes_to_follow, unit)) return;
  std::unique_lock lock(mutex_);
  if (!on_disk_) begin_to_spill(block.records, unit);
  lock.unlock();
  on_disk_->add(std::move(block.records), sequence, unit);
}

void SpillSwitch::accept_run(Chain records, Unit& unit) {
  std::unique_lock lock(mutex_);
  if (!on_disk_ && is_near_bound(records, unit)) begin_to_spill(records, unit);
  if (!on_disk_) return partition_.accept_run(std::move(records), unit);
  lock.unlock();
  on_disk_->add(std::move(records), {}, unit);
}

bool SpillSwitch::is_near_bound(const Chain& records, Unit& unit) const {
  const std::size_t splitter_bytes = tuning::min_range_partitions * divide_up(records.bytes, records.count);
  return unit.job().budget()->used() + splitter_bytes > config_.tuning.overflow_bytes;
}

// Records that are already in tables, runs and merges are left to finish there, and the reducer then sends them to the
// disk instead of reducing them. So the sorting and hashing stages need not know that the job spills.
void SpillSwitch::begin_to_spill(const Chain& records, Unit& unit) {
  std::vector<UnpartitionedBlock> held = partition_.withdraw();
  // A stable job's blocks are too small to divide. They go to one partition, which is put in order and then split.
  const std::size_t count = config_.options.stable ? 1 : SpillPartitions::most(config_, records.count, records.bytes);
  Slices sample;
  if (config_.options.sorted && count > 1) {
    records.add_slices_to(sample);
    for (const auto& block : held) block.records.add_slices_to(sample);
  }
  on_disk_ = std::make_unique<SpillPartitions>(config_, workspaces_, folder_, count, sample, unit.memory());
  reducer_.divert_to(on_disk_.get());
  if (partition_.has_begun()) partition_.close(unit.milestone(), unit);
  unwritten_ = held.size();
  for (auto& block : held) unit.push(*this, withdrawn_.issue(std::move(block)), Level::partition);
}

void SpillSwitch::close(Milestone after, Unit& unit) {
  if (!config_.shuffles()) return;
  map_end_ = after;
  const std::vector<std::uint32_t> slots = partition_.slots_with_open_blocks();
  if (slots.empty()) return close_next(unit);
  open_blocks_ = slots.size();
  for (const std::uint32_t slot : slots) unit.push(*this, first_open_block + slot, Level::partition);
}

void SpillSwitch::end_open_block(std::uint32_t slot, Unit& unit) {
  unit.follows(map_end_);
  if (Chain missed = partition_.end_open_block(slot, unit); missed.count != 0) accept(std::move(missed), {}, 0, unit);
  if (--open_blocks_ == 0) close_next(unit);
}

void SpillSwitch::close_next(Unit& unit) {
  on_disk_ ? unit.job().when_idle(*this, all_written) : partition_.close(map_end_, unit);
}

void SpillSwitch::execute(std::uint32_t ticket, Unit& unit) {
  if (ticket == all_written) {
    reducer_.divert_to(nullptr);
    in_memory_.reset();
    return spilled_.start(std::move(on_disk_), unit);
  }
  if (ticket >= first_open_block) return end_open_block(ticket - first_open_block, unit);
  UnpartitionedBlock block = withdrawn_.redeem(ticket);
  unit.follows(block.producer);
  on_disk_->add(std::move(block.records), block.sequence, unit);
  --unwritten_;
}

Grouping SpillSwitch::grouping(const PairCounts& pairs) const {
  return in_memory_ ? in_memory_->grouping(pairs) : spilled_.grouping();
}

}  // namespace octad::detail
