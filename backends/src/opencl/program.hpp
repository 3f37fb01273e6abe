#pragma once

#include <map>
#include <mutex>
#include <span>
#include <string>
#include <type_traits>

#include "jit/jit.hpp"
#include "opencl/api.hpp"

namespace octad::detail {

/// A number, or a buffer's address on the device.
struct KernelArgument {
  template <class T>
  KernelArgument(T value) : bytes(sizeof value) {  // NOLINT(google-explicit-constructor,bugprone-sizeof-expression)
    if constexpr (std::is_pointer_v<T>) {
      bits = reinterpret_cast<std::uintptr_t>(value);
    } else {
      bits = static_cast<std::uint64_t>(value);
    }
  }

  std::uint64_t bits;
  std::size_t bytes;
};

/// Kernels, built for one device. Any thread may launch them.
class OpenClProgram final : public Module {
 public:
  /// Builds it. `failure` starts the message of an error, which the compiler's log ends.
  OpenClProgram(OpenClOwned<cl_program> program, cl_device_id device, const std::string& options, const char* failure);

  [[nodiscard]] std::string binary() const override;

  /// The size of a work-group that the kernel was compiled for; 0 if there is no such kernel.
  unsigned group_threads(const std::string& kernel);
  /// The most that the device can give it.
  unsigned most_group_threads(const std::string& kernel);

  /// Returns OpenCL's error code.
  [[nodiscard]] cl_int launch(void* queue, const std::string& kernel, std::size_t groups, std::size_t threads,
                              std::span<const KernelArgument> arguments);

 private:
  cl_kernel find(const std::string& kernel);

  OpenClOwned<cl_program> program_;
  cl_device_id device_;
  std::mutex mutex_;  // A kernel keeps its arguments from when they are set until it is queued.
  std::map<std::string, OpenClOwned<cl_kernel>> kernels_;
};

}  // namespace octad::detail
