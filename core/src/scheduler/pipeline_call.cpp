#include "scheduler/pipeline_call.hpp"

#include <algorithm>

#include "scheduler/scheduler.hpp"
#include "scheduler/tuning.hpp"

namespace octad::detail {

PipelineCall::PipelineCall(Scheduler& scheduler, int priority, const PipelineShape& shape, PipelineStage run_stage)
    : Call(scheduler, priority, 0),
      shape_(shape),
      run_stage_(run_stage),
      passes_(shape.passes),
      turns_(shape.stages),
      waiting_(shape.areas) {
  free_areas_.reserve(shape.areas);
  for (std::size_t area = shape.areas; area != 0; --area) free_areas_.push_back(area - 1);
  resumable_.reserve(shape.stages);
  count_ready();
}

bool PipelineCall::run_unit(const Worker& /*worker*/) {
  std::optional<PipelineStep> step = claim();
  // Another worker is often about to make a unit ready, and leaving and joining again would slow that one too.
  for (unsigned turn = 0; !step && turn < tuning::pipeline_patience && visitors() > 1; ++turn) {
    relax();
    if (turn % 64 == 63 && ready_ != 0) step = claim();
  }
  if (!step) return false;
  while (advance(*step, run_stage_(*step)) && !stopped()) {
    if (ready_ != 0) scheduler().announce(*this);
  }
  return true;  // What has become ready is announced by this worker's next claim, or as it leaves.
}

// The earliest pass that can resume comes first, since later passes wait for it.
std::optional<PipelineStep> PipelineCall::claim() {
  std::optional<PipelineStep> step;
  {
    const SpinGuard guard(lock_, tuning::pipeline_patience);
    if (!resumable_.empty()) {
      const auto earliest = std::ranges::min_element(resumable_, {}, &PipelineStep::pass);
      step = *earliest;
      resumable_.erase(earliest);
    } else if (startable() != 0) {
      step = {.area = free_areas_.back(), .pass = started_++, .stage = 0};
      free_areas_.pop_back();
    }
    count_ready();
  }
  if (ready_ != 0) scheduler().announce(*this);
  return step;
}

// Notes the end of a stage. Returns whether the pass can go on with the next one at once.
bool PipelineCall::advance(PipelineStep& step, bool exists) {
  const SpinGuard guard(lock_, tuning::pipeline_patience);
  if (!exists) passes_ = started_;
  if (exists && is_serial(step.stage)) {
    std::optional<PipelineStep>& next = waiting_[++turns_[step.stage] % shape_.areas];
    if (next && next->stage == step.stage) {
      resumable_.push_back(*next);
      next.reset();
    }
  }
  ++step.stage;
  const bool finished = !exists || step.stage == shape_.stages;
  const bool early = !finished && is_serial(step.stage) && turns_[step.stage] != step.pass;
  if (finished) free_areas_.push_back(step.area);
  if (early) waiting_[step.pass % shape_.areas] = step;
  count_ready();
  return !finished && !early;
}

std::size_t PipelineCall::startable() const {
  const std::size_t with_turn = !shape_.starts_serial ? SIZE_MAX : turns_[0] == started_ ? 1 : 0;
  return std::min({free_areas_.size(), passes_ - started_, with_turn});
}

void PipelineCall::count_ready() { ready_ = resumable_.size() + startable(); }

}  // namespace octad::detail
