#include "graph/pipeline_call.hpp"

#include <algorithm>

#include "scheduler/scheduler.hpp"

namespace octad::detail::graph {

PipelineCall::PipelineCall(Scheduler& scheduler, int priority, const Counts& counts, RunStage run_stage)
    : Call(scheduler, priority, 0),
      counts_(counts),
      run_stage_(run_stage),
      slots_(counts.areas),
      turns_(counts.stages) {
  count_ready();
}

bool PipelineCall::run_unit(const Worker& worker) {
  Slot* const slot = claim(worker);
  if (slot == nullptr) return false;
  for (bool goes_on = true; goes_on;) {
    run_stage_(static_cast<std::size_t>(slot - slots_.data()), slot->pass, slot->stage, worker);
    goes_on = finish_stage(*slot);
    if (ready_ != 0) scheduler().announce(*this);
  }
  return true;
}

// The earliest pass that can resume comes first, since later passes wait for it. A new pass prefers one of this
// worker's own areas, which is likely to be in its cache.
PipelineCall::Slot* PipelineCall::claim(const Worker& worker) {
  const std::lock_guard lock(mutex_);
  Slot* chosen = nullptr;
  for (Slot& slot : slots_) {
    const bool can_resume = slot.state == Slot::State::waiting && has_turn(slot);
    if (can_resume && (chosen == nullptr || slot.pass < chosen->pass)) chosen = &slot;
  }
  const std::size_t own = worker.id * slots_.size() / scheduler().workers();
  for (std::size_t tried = 0; chosen == nullptr && started_ < counts_.passes && tried < slots_.size(); ++tried) {
    Slot& slot = slots_[(own + tried) % slots_.size()];
    if (slot.state == Slot::State::free) chosen = &(slot = {.pass = started_++});
  }
  if (chosen != nullptr) chosen->state = Slot::State::running;
  count_ready();
  return chosen;
}

bool PipelineCall::finish_stage(Slot& slot) {
  const std::lock_guard lock(mutex_);
  ++turns_[slot.stage++];
  if (slot.stage == counts_.stages) {
    slot.state = Slot::State::free;
  } else if (!has_turn(slot)) {
    slot.state = Slot::State::waiting;
  }
  count_ready();
  return slot.state == Slot::State::running;
}

void PipelineCall::count_ready() {
  std::size_t free = 0;
  std::size_t resumable = 0;
  for (const Slot& slot : slots_) {
    free += std::size_t{slot.state == Slot::State::free};
    resumable += std::size_t{slot.state == Slot::State::waiting && has_turn(slot)};
  }
  ready_ = resumable + std::min(free, counts_.passes - started_);
}

}  // namespace octad::detail::graph
