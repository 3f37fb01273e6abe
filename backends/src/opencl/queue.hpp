#pragma once

#include <memory>

#include "opencl/opencl_device.hpp"

namespace octad::detail {

std::unique_ptr<DeviceQueue> make_opencl_queue(OpenClDevice& device, OpenClOwned<cl_command_queue> queue);

}  // namespace octad::detail
