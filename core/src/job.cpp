#include "job.hpp"

#include <utility>

#include "scheduler.hpp"

namespace octad::detail {

Job::Job(std::shared_ptr<Scheduler> scheduler, std::shared_ptr<BufferPools> pools, const RunOptions& options)
    : Call(std::move(scheduler), options.priority, options.max_workers),
      budget_(std::make_shared<Budget>(std::move(pools))),
      queue_(this->scheduler().pools()),
      recorder_(this->scheduler().workers(), options.trace) {}

bool Job::run_unit(const Worker& worker, Level least) {
  const std::optional<WorkUnit> work = queue_.pop(worker.pool, least);
  if (!work) return false;
  Unit unit(*this, worker, *work);
  work->stage->execute(work->index, unit);
  unit.finish();
  return true;
}

void Job::push(Stage& stage, std::uint32_t index, Level level, unsigned pool) {
  queue_.push({&stage, index, level, recorder_.tracing() ? Clock::now() : Instant{}}, pool);
}

void Job::announce() { scheduler().announce(*this); }

Unit::Unit(Job& job, const Worker& worker, const WorkUnit& work)
    : job_(job),
      worker_(worker),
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
  if (discarded_) return;
  meter_.count(event_.kind);
  if (job_.recorder().tracing()) meter_.keep(std::move(event_));
}

}  // namespace octad::detail
