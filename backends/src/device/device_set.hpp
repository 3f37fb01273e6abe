#pragma once

#include <memory>
#include <mutex>
#include <octad/runtime.hpp>
#include <string>
#include <vector>

#include "device/device_memory.hpp"

namespace octad::detail {

/// Whether it names one kind of device.
constexpr bool is_device(Backend backend) { return backend == Backend::cuda || backend == Backend::opencl; }

/// A runtime's devices of one kind. It looks for them on first use, since starting a driver can take a second.
class DeviceSet {
 public:
  using Devices = std::vector<std::shared_ptr<DeviceMemory>>;

  /// `chosen` is empty for all of them.
  DeviceSet(Backend backend, std::vector<unsigned> chosen) : backend_(backend), chosen_(std::move(chosen)) {}

  /// Empty if `status` says why.
  const Devices& devices();
  /// Those that are not the host's own CPU.
  Devices accelerators();
  RuntimeInfo::BackendStatus status();

 private:
  [[nodiscard]] Devices find() const;

  Backend backend_;
  std::vector<unsigned> chosen_;
  std::mutex mutex_;
  Devices devices_;
  std::string detail_;  // Empty until it has looked.
};

}  // namespace octad::detail
