#pragma once

#include <memory>
#include <vector>

#include "opencl/api.hpp"

namespace octad::detail {

using OpenClCommand = std::shared_ptr<std::remove_pointer_t<cl_event>>;

/// A command queue, and the events of its commands. OpenCL reports the failure of a command only in that command's own
/// event: a later marker, or `clFinish`, may well succeed.
struct OpenClCommands {
  /// Calls one of the `clEnqueue...` functions, whose last three arguments are left out.
  cl_int enqueue(auto function, auto... arguments) {
    cl_event event = nullptr;
    const cl_int result = function(queue.get(), arguments..., 0U, nullptr, &event);
    if (result == CL_SUCCESS) unchecked.emplace_back(OpenClOwned<cl_event>(event));
    return result;
  }

  OpenClOwned<cl_command_queue> queue;
  std::vector<OpenClCommand> unchecked{};  ///< Those that are not yet known to have succeeded.
};

}  // namespace octad::detail
