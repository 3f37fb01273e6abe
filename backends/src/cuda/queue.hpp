#pragma once

#include <memory>

#include "device/device.hpp"

namespace octad::detail {

std::unique_ptr<DeviceQueue> make_cuda_queue(int device);

}  // namespace octad::detail
