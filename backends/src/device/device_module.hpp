#pragma once

#include <cstring>
#include <span>
#include <string>

#include "device/device.hpp"
#include "jit/jit.hpp"

namespace octad::detail {

/// A kernel's argument: a number of exactly the type that the kernel declares, or a buffer's address on the device.
struct KernelArgument {
  template <class T>
  KernelArgument(T value) : bytes(sizeof value) {  // NOLINT(google-explicit-constructor,bugprone-sizeof-expression)
    static_assert(sizeof value <= sizeof bits);    // NOLINT(bugprone-sizeof-expression)
    std::memcpy(&bits, &value, bytes);
  }

  std::uint64_t bits = 0;
  std::size_t bytes;
};

/// A set of kernels that has been built for one device. Any thread may launch them.
class DeviceModule : public Module {
 public:
  /// Queues a kernel, and throws if it cannot.
  void run(DeviceQueue& queue, const std::string& kernel, std::size_t blocks, std::size_t threads,
           std::span<const KernelArgument> arguments) {
    queue.launch([&](void* own_queue) { return launch(own_queue, kernel, blocks, threads, arguments); });
  }

  /// Queues a kernel on the platform's own queue, and returns the platform's error code.
  [[nodiscard]] virtual int launch(void* queue, const std::string& kernel, std::size_t blocks, std::size_t threads,
                                   std::span<const KernelArgument> arguments) = 0;
};

}  // namespace octad::detail
