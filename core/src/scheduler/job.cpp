#include "scheduler/job.hpp"

#include <algorithm>
#include <utility>

#include "scheduler/scheduler.hpp"
#include "scheduler/tuning.hpp"

namespace octad::detail {

Job::Job(std::shared_ptr<Scheduler> scheduler, std::shared_ptr<NodeAllocators> allocators, const RunOptions& options)
    : Call(*scheduler, options.priority, options.max_workers),
      owner_(std::move(scheduler)),
      budget_(std::make_shared<Budget>(std::move(allocators), options.memory != 0 ? options.memory : SIZE_MAX)),
      queue_(this->scheduler().pools()),
      recorder_(this->scheduler().workers(), options.trace),
      shared_from_(Clock::now() + tuning::head_start),
      slots_(width(), this->scheduler().workers()) {}

void Job::narrow(std::size_t workers) {
  const std::size_t wanted = std::max<std::size_t>(workers, 1);
  std::size_t now = narrowed_to_.load(std::memory_order_relaxed);
  while (wanted < now && wanted < width() && !narrowed_to_.compare_exchange_weak(now, wanted)) {
  }
}

bool Job::run_unit(const Worker& worker) {
  if (const std::size_t most = most_visitors(); most != SIZE_MAX && visitors() > most) return false;
  const LockMetering metering(recorder_.meter(worker.id).locks);
  const SlotPool::Slot slot(slots_, worker.id);
  return run_next(worker, slot.number(), Level::map);
}

bool Job::run_unit(const Unit& outer, Level least) { return run_next(outer.worker(), outer.slot(), least); }

bool Job::run_next(const Worker& worker, unsigned slot, Level least) {
  const std::optional<WorkUnit> work = queue_.pop(worker.pool, least);
  if (!work) return false;
  scheduler().recruit(*this, queue_.size());
  Unit unit(*this, worker, slot, *work);
  work->stage->execute(work->index, unit);
  unit.finish();
  if (--unfinished_units_ == 0) {
    unfinished_units_ = 1;
    unit.push(*idle_unit_.stage, idle_unit_.index, idle_unit_.level);
  }
  return true;
}

void Job::push(Stage& stage, std::uint32_t index, Level level, unsigned pool) {
  ++unfinished_units_;
  queue_.push({&stage, index, level, recorder_.tracing() ? Clock::now() : Instant{}}, pool);
}

void Job::when_idle(Stage& stage, std::uint32_t index) {
  idle_unit_ = {&stage, index, Level::partition};
  --unfinished_units_;
}

void Job::announce() {
  scheduler().announce(*this);
  scheduler().recruit(*this, queue_.size());
}

Unit::Unit(Job& job, const Worker& worker, unsigned slot, const WorkUnit& work)
    : job_(job),
      worker_(worker),
      slot_(slot),
      meter_(job.recorder().meter(worker.id)),
      event_{.id = job.recorder().next_id(),
             .kind = work.stage->kind(),
             .level = work.level,
             .worker = worker.id,
             .ready = work.ready,
             .start = Clock::now()},
      outer_(meter_.switch_to(activity_of(event_.kind), event_.start)) {}

void Unit::finish() {
  event_.end = Clock::now();
  meter_.switch_to(outer_, event_.end);
  const Duration own = own_time(event_.end);
  meter_.unit_time += own;
  meter_.span = std::max(meter_.span, lead_ + own);
  if (discarded_) return;
  meter_.count(event_.kind);
  if (job_.recorder().tracing()) meter_.keep(std::move(event_));
}

}  // namespace octad::detail
