#pragma once

#include <cstring>
#include <memory>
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
  /// Whether the device can run every kernel with the size of block that it was built for, or else with `threads`.
  [[nodiscard]] virtual bool fits_device(unsigned threads) = 0;

  /// Queues a kernel, and throws if it cannot.
  void run(DeviceQueue& queue, const std::string& kernel, std::size_t blocks, std::size_t threads,
           std::span<const KernelArgument> arguments) {
    queue.launch([&](void* own_queue) { return launch(own_queue, kernel, blocks, threads, arguments); });
  }

  /// Queues a kernel on the platform's own queue, and returns the platform's error code.
  [[nodiscard]] virtual int launch(void* queue, const std::string& kernel, std::size_t blocks, std::size_t threads,
                                   std::span<const KernelArgument> arguments) = 0;
};

template <class Kernels>
struct Fitted {
  std::shared_ptr<Kernels> module;
  unsigned threads = 0;
};

/// Calls `build(threads)` with ever fewer threads until its kernels fit the device. One that needs many registers
/// leaves room for fewer threads than the device's own limit.
template <class Build, class Kernels = typename std::invoke_result_t<Build, unsigned>::element_type>
Fitted<Kernels> build_to_fit(unsigned most_threads, Build build) {
  for (unsigned threads = most_threads;; threads /= 2) {
    if (auto module = build(threads); threads == 1 || module->fits_device(threads)) return {std::move(module), threads};
  }
}

}  // namespace octad::detail
