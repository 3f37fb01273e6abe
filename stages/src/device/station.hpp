#pragma once

#include <memory>
#include <octad/detail/device/program.hpp>
#include <vector>

#include "device_memory.hpp"

namespace octad::detail {

/// What a job's streams on one device have in common.
struct Station {
  std::shared_ptr<DeviceMemory> memory;
  std::vector<DeviceBuffer> side_buffers{};
  std::vector<const std::byte*> side_data{};
  unsigned blocks = 0;  ///< Of a full grid.
  std::size_t pool_bytes = 0;
};

}  // namespace octad::detail
