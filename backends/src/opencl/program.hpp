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
  /// Builds `program`. If that fails, the error reads "OpenCL cannot", then `failure`, then the compiler's log.
  OpenClProgram(OpenClOwned<cl_program> program, cl_device_id device, const std::string& options, const char* failure);

  [[nodiscard]] std::string binary() const override;

  /// The work-group size that `kernel` was compiled for, or 0 if there is no such kernel.
  unsigned group_threads(const std::string& kernel);
  [[nodiscard]] bool fits_device(unsigned threads) override;

  /// `queue` is an `OpenClCommands`.
  [[nodiscard]] int launch(void* queue, const std::string& kernel, std::size_t groups, std::size_t threads,
                           std::span<const KernelArgument> arguments) override;

 private:
  cl_kernel find(const std::string& kernel);

  OpenClOwned<cl_program> program_;
  cl_device_id device_;
  // A kernel object holds its arguments from when they are set until it is queued, so launches must take turns.
  std::mutex mutex_;
  std::map<std::string, OpenClOwned<cl_kernel>> kernels_;
};

}  // namespace octad::detail
