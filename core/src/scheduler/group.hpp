#pragma once

#include <atomic>
#include <cstddef>
#include <optional>

#include "scheduler/call.hpp"
#include "scheduler/task_deque.hpp"
#include "support/spin_lock.hpp"

namespace octad::detail {

/// A standing call whose units are the functions that it is given. Each worker keeps those that it adds in a lane of
/// its own, and runs the newest first, which is still in its cache. A worker whose lane is empty takes the oldest of
/// another, which in a recursion is the largest.
class Group final : public Call {
 public:
  /// `tasks` becomes the lane of threads that are no workers, and of the worker that made the group.
  Group(Scheduler& scheduler, int priority, TaskDeque& tasks);
  /// Makes the call of a group that `maker` has had to itself.
  Group(Scheduler& scheduler, int priority, TaskDeque& tasks, const Worker& maker);
  /// Cancels the functions that have not started, and waits for the others.
  ~Group() override;

  /// Returns false if the group has been stopped, and so has not taken the task.
  bool add(const GroupTask& task);
  /// Waits until no function is left, rethrows the first error, and makes the group as new.
  void wait();

  bool run_unit(const Worker& worker) override;
  [[nodiscard]] std::size_t ready_units() const override { return 2 * open_lanes_.load(); }

 private:
  struct Lane {
    explicit Lane(TaskDeque& held) : open(!held.empty()), tasks(&held) {}

    SpinLock lock;
    std::atomic<bool> open;  // Whether it holds a function.
    TaskDeque* const tasks OCTAD_LOCKING(pt_guarded_by(lock));
  };

  struct alignas(cache_line) WorkerLane {
    TaskDeque tasks;
    Lane lane{tasks};
  };

  Lane& lane_of(const Worker* worker);
  std::optional<GroupTask> take(Lane& lane, TaskDeque::End end);
  std::optional<GroupTask> take(const Worker* worker);

  const Worker* maker_;
  unsigned workers_;
  Lane first_lane_;
  std::atomic<std::size_t> open_lanes_ = first_lane_.open ? 1 : 0;
  std::atomic<WorkerLane*> worker_lanes_ = nullptr;  // They are made when another worker first adds a function.
};

}  // namespace octad::detail
