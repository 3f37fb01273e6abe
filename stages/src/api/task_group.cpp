#include <memory>
#include <new>
#include <octad/detail/out_of_memory.hpp>
#include <octad/tasks.hpp>

#include "runtime/engine.hpp"
#include "scheduler/group_frame.hpp"

namespace octad {
namespace {

using detail::GroupFrame;

static_assert(sizeof(GroupFrame) <= sizeof(detail::GroupStorage) &&
              alignof(GroupFrame) <= alignof(detail::GroupStorage));

GroupFrame& frame_in(detail::GroupStorage& storage) { return *std::launder(reinterpret_cast<GroupFrame*>(&storage)); }

}  // namespace

TaskGroup::TaskGroup(Runtime& runtime, const TaskGroupOptions& options) {
  ::new (&state_) GroupFrame(*engine_of(runtime).scheduler(), options.priority);
}

TaskGroup::~TaskGroup() {
  if (!frame_in(state_).inherited()) std::destroy_at(&frame_in(state_));
}

void TaskGroup::add(detail::GroupTask&& task) { frame_in(state_).add(task); }

void TaskGroup::wait() {
  detail::as_library([this] { frame_in(state_).wait(); });
}

void TaskGroup::cancel() { frame_in(state_).cancel(); }

}  // namespace octad
