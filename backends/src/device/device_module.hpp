#pragma once

#include <cstring>
#include <span>
#include <string>

#include "device/device.hpp"
#include "jit/jit.hpp"

namespace octad::detail {

/// A number of the very type that the kernel declares, or a buffer's address on the device.
struct KernelArgument {
  template <class T>
  KernelArgument(T value) : bytes(sizeof value) {  // NOLINT(google-explicit-constructor,bugprone-sizeof-expression)
    static_assert(sizeof value <= sizeof bits);    // NOLINT(bugprone-sizeof-expression)
    std::memcpy(&bits, &value, bytes);
  }

  std::uint64_t bits = 0;
  std::size_t bytes;
};

/// Kernels, built for one device. Any thread may launch them.
class DeviceModule : public Module {
 public:
  /// Queues a kernel.
  void run(DeviceQueue& queue, const std::string& kernel, std::size_t blocks, std::size_t threads,
           std::span<const KernelArgument> arguments) {
    queue.launch([&](void* own_queue) { return launch(own_queue, kernel, blocks, threads, arguments); });
  }

  /// The same on the platform's own queue. Returns its error code.
  [[nodiscard]] virtual int launch(void* queue, const std::string& kernel, std::size_t blocks, std::size_t threads,
                                   std::span<const KernelArgument> arguments) = 0;
};

}  // namespace octad::detail
