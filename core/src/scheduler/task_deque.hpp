#pragma once

#include <boost/container/small_vector.hpp>
#include <cstddef>
#include <octad/detail/group_task.hpp>
#include <utility>

namespace octad::detail {

/// Some of a group's functions. Unlike `std::deque`, it holds the first few without an allocation.
class TaskDeque {
 public:
  enum class End { oldest, newest };

  TaskDeque() = default;
  TaskDeque(const TaskDeque&) = delete;
  TaskDeque& operator=(const TaskDeque&) = delete;
  ~TaskDeque() {
    while (!empty()) take(End::newest).drop();
  }

  [[nodiscard]] bool empty() const { return tasks_.empty(); }
  void push(const GroupTask& task) { tasks_.push_back(task); }

  GroupTask take(End end) {
    const GroupTask task = end == End::oldest ? tasks_[taken_++] : tasks_.back();
    if (end == End::newest) tasks_.pop_back();
    if (taken_ != 0 && 2 * taken_ >= tasks_.size())
      tasks_.erase(tasks_.begin(), tasks_.begin() + static_cast<std::ptrdiff_t>(std::exchange(taken_, 0)));
    return task;
  }

 private:
  std::size_t taken_ = 0;  // So many at the old end have been taken, and not yet erased.
  boost::container::small_vector<GroupTask, 8> tasks_;
};

}  // namespace octad::detail
