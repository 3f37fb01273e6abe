#pragma once

#include <map>
#include <mutex>
#include <span>
#include <string>

#include "device/device_module.hpp"
#include "opencl/api.hpp"

namespace octad::detail {

class OpenClProgram final : public DeviceModule {
 public:
  /// Builds it. `failure` starts the message of an error, which the compiler's log ends.
  OpenClProgram(OpenClOwned<cl_program> program, cl_device_id device, const std::string& options, const char* failure);

  [[nodiscard]] std::string binary() const override;

  /// The size of a work-group that the kernel was compiled for; 0 if there is no such kernel.
  unsigned group_threads(const std::string& kernel);
  /// The most that the device can give it.
  unsigned most_group_threads(const std::string& kernel);

  [[nodiscard]] int launch(void* queue, const std::string& kernel, std::size_t groups, std::size_t threads,
                           std::span<const KernelArgument> arguments) override;

 private:
  cl_kernel find(const std::string& kernel);

  OpenClOwned<cl_program> program_;
  cl_device_id device_;
  std::mutex mutex_;  // A kernel keeps its arguments from when they are set until it is queued.
  std::map<std::string, OpenClOwned<cl_kernel>> kernels_;
};

}  // namespace octad::detail
