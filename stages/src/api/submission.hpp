#pragma once

#include <memory>
#include <mutex>
#include <utility>

#include "os/control_thread.hpp"
#include "scheduler/call.hpp"

namespace octad::detail {

/// What a `Handle` and its `Event`s share. It may outlive the runtime.
class Submission {
 public:
  Submission(std::shared_ptr<Call> submitted, std::shared_ptr<ControlThread> control_thread)
      : call(std::move(submitted)), control(std::move(control_thread)) {}

  const std::shared_ptr<Call> call;
  const std::shared_ptr<ControlThread> control;
  /// Held during a progress report, so that none is still running when a wait returns.
  std::recursive_mutex reporting;
};

}  // namespace octad::detail
