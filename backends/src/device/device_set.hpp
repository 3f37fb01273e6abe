#pragma once

#include <memory>
#include <mutex>
#include <octad/runtime.hpp>
#include <string>
#include <vector>

#include "device/device_memory.hpp"

namespace octad::detail {

/// Whether `backend` names exactly one kind of device.
constexpr bool is_device(Backend backend) { return backend == Backend::cuda || backend == Backend::opencl; }

/// A runtime's devices of one kind. It looks for them on first use, since starting a driver can take a second.
class DeviceSet {
 public:
  using Devices = std::vector<std::shared_ptr<DeviceMemory>>;

  /// `chosen` has the numbers of the devices to use, or is empty to use them all.
  DeviceSet(Backend backend, std::vector<unsigned> chosen) : backend_(backend), chosen_(std::move(chosen)) {}

  /// Returns the devices. If there are none, `status` says why.
  const Devices& devices();
  /// Returns the devices that are not the host's own CPU.
  Devices accelerators();
  RuntimeInfo::BackendStatus status();

 private:
  [[nodiscard]] Devices find() const;

  Backend backend_;
  std::vector<unsigned> chosen_;
  std::mutex mutex_;
  Devices devices_;
  std::string detail_;  // The devices' names, or why there are none. It is empty until the first search.
};

}  // namespace octad::detail
