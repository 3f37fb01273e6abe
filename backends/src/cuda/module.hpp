#pragma once

#include <memory>
#include <string_view>

#include "device/device_module.hpp"

namespace octad::detail {

std::shared_ptr<DeviceModule> load_cuda_module(int device, std::string_view cubin);

}  // namespace octad::detail
