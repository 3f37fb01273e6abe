#include "scheduler/group.hpp"

#include <memory>
#include <octad/detail/out_of_memory.hpp>

#include "scheduler/scheduler.hpp"

namespace octad::detail {

Group::Group(Scheduler& scheduler, int priority, TaskDeque& tasks)
    : Call(scheduler, priority, 0, Kind::standing),
      maker_(scheduler.current_worker()),
      workers_(scheduler.workers()),
      first_lane_(tasks) {}

Group::Group(Scheduler& scheduler, int priority, TaskDeque& tasks, const Worker& maker)
    : Call(Detached{}, scheduler, priority, Kind::standing),
      maker_(&maker),
      workers_(scheduler.workers()),
      first_lane_(tasks) {}

Group::~Group() {
  with_scheduler([this](Scheduler& scheduler) { scheduler.dismiss(*this); });
  Scheduler::wait_to_destroy(*this);
  delete[] worker_lanes_.load(std::memory_order_relaxed);
}

bool Group::add(const GroupTask& task) {
  if (stopped()) return false;
  Lane& lane = lane_of(scheduler().current_worker());
  {
    const SpinGuard guard(lane.lock);
    lane.tasks->push(task);
    if (lane.open.load(std::memory_order_relaxed)) return true;  // The group is on offer while any lane is open.
    lane.open.store(true, std::memory_order_relaxed);
    ++open_lanes_;
  }
  scheduler().announce(*this);
  return true;
}

void Group::wait() {
  std::exception_ptr failure;
  with_scheduler([&](Scheduler& scheduler) {
    scheduler.take_part(*this);
    if (!stopped()) return;
    while (std::optional<GroupTask> task = take(nullptr)) task->drop();
    failure = scheduler.restart(*this);
  });
  if (!failure && done()) failure = error();
  if (failure) std::rethrow_exception(failure);
}

bool Group::run_unit(const Worker& worker) {
  std::optional<GroupTask> task = take(&worker);
  if (task) as_user([&] { task->run(); });
  return task.has_value();
}

Group::Lane& Group::lane_of(const Worker* worker) {
  if (worker == nullptr || worker == maker_) return first_lane_;
  WorkerLane* lanes = worker_lanes_.load();
  if (lanes == nullptr) {
    auto made = std::make_unique_for_overwrite<WorkerLane[]>(workers_);  // NOLINT(modernize-avoid-c-arrays)
    if (worker_lanes_.compare_exchange_strong(lanes, made.get())) lanes = made.release();
  }
  return lanes[worker->id].lane;
}

std::optional<GroupTask> Group::take(const Worker* worker) {
  using End = TaskDeque::End;
  WorkerLane* const lanes = worker_lanes_.load();
  const unsigned own = worker != nullptr ? worker->id : 0;
  std::optional<GroupTask> task;
  if (lanes != nullptr) task = take(lanes[own].lane, End::newest);
  if (!task) task = take(first_lane_, worker == maker_ ? End::newest : End::oldest);
  for (unsigned step = 1; !task && lanes != nullptr && step < workers_; ++step)
    task = take(lanes[(own + step) % workers_].lane, End::oldest);
  return task;
}

std::optional<GroupTask> Group::take(Lane& lane, TaskDeque::End end) {
  if (!lane.open.load(std::memory_order_relaxed)) return std::nullopt;
  const SpinGuard guard(lane.lock);
  if (lane.tasks->empty()) return std::nullopt;
  const GroupTask task = lane.tasks->take(end);
  if (lane.tasks->empty()) {
    lane.open.store(false, std::memory_order_relaxed);
    --open_lanes_;
  }
  return task;
}

}  // namespace octad::detail
