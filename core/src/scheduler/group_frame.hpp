#pragma once

#include <cstddef>

#include "scheduler/group.hpp"
#include "scheduler/lazy_frame.hpp"
#include "scheduler/task_deque.hpp"
#include "support/fork_guard.hpp"

namespace octad::detail {

/// The state of a `TaskGroup`. One that a worker makes inside a unit starts without a call, as a fork does: it has a
/// slot in the worker's `ForkDeque`, and the worker runs its functions when it waits. Until the group has a call, the
/// seat's `linking` lock guards it. All but that usual course, such as an exception or a wait by another thread, first
/// gives it a call, and is then left to the `Group`.
class GroupFrame final : public LazyFrame {
 public:
  GroupFrame(Scheduler& scheduler, int least_priority);
  ~GroupFrame();

  /// Runs or drops `task` in the end, even if this throws.
  void add(GroupTask& task);
  void wait();
  void cancel();
  [[nodiscard]] bool inherited() const { return fork_guard_.in_child(); }

 private:
  Call& make_call() override;

  [[nodiscard]] bool linked() const { return call.load(std::memory_order_acquire) != nullptr; }
  bool add_alone(const GroupTask& task);
  bool run_alone();

  Seat* owner_;
  std::size_t slot_ = 0;
  ForkGuard fork_guard_;
  bool running_ = false;  // Whether the owner is running one of the functions in this frame.
  TaskDeque tasks_;
  union {
    Group group_;
  };
};

}  // namespace octad::detail
