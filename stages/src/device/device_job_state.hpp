#pragma once

#include <memory>
#include <octad/detail/device/program.hpp>
#include <vector>

#include "device/device_memory.hpp"
#include "device/direct_feed.hpp"

namespace octad::detail {

/// What a job's streams on one device have in common.
struct DeviceJobState {
  std::shared_ptr<DeviceMemory> memory;
  const DeviceProgram& program;
  std::unique_ptr<const DeviceKernels> kernels = program.load(memory->device());
  DeviceShape shape = kernels->shape();
  std::vector<DeviceBuffer> side_buffers{};
  std::vector<const std::byte*> side_data{};
  std::vector<std::shared_ptr<const std::byte>> kept_side_data{};
  std::vector<DirectFeed> feeds{};
  bool maps_all = false;  ///< Whether no other device, and no worker, takes any of the input.
  std::size_t arena_bytes = 0;

  [[nodiscard]] std::size_t map_threads() const { return std::size_t{shape.map_blocks} * shape.map_block_threads; }
};

}  // namespace octad::detail
