#pragma once

#include <atomic>
#include <map>
#include <mutex>

#include "device/device.hpp"
#include "jit/jit.hpp"
#include "opencl/limits.hpp"
#include "opencl/program.hpp"

namespace octad::detail {

class OpenClDevice final : public Device, Compiler {
 public:
  explicit OpenClDevice(cl_device_id device) : device_(device), limits_(device) {}

  [[nodiscard]] const OpenClLimits& limits() const { return limits_; }
  [[nodiscard]] std::string name() const override { return limits_.name; }
  [[nodiscard]] bool is_host_cpu() const override { return limits_.is_cpu; }
  [[nodiscard]] unsigned multiprocessors() const override { return limits_.compute_units; }
  /// This counts only our own allocations, since OpenCL cannot say what other processes hold.
  [[nodiscard]] std::size_t free_bytes() const override { return limits_.global_bytes - allocated_; }

  std::byte* allocate(Space space, std::size_t bytes) override;
  void free(Space space, std::byte* memory) noexcept override;
  std::unique_ptr<DeviceQueue> make_queue() override;

  [[nodiscard]] BlockLimits block_limits() const override {
    return {limits_.group_threads, limits_.local_bytes, limits_.has_doubles};
  }
  std::shared_ptr<DeviceModule> build_generated(const std::string& source) override;

  /// Makes a buffer for brief use outside a job, which `free_bytes` does not count.
  OpenClOwned<cl_mem> scratch_buffer(std::size_t bytes);
  std::shared_ptr<OpenClProgram> build(const std::string& source);
  /// Builds `source` with `GROUP_THREADS` defined as the largest work-group, up to `most_threads`, that fits.
  Fitted<OpenClProgram> build_for_group(unsigned most_threads, const std::string& source);
  std::shared_ptr<OpenClProgram> load_precompiled(const std::filesystem::path& binary);

 private:
  struct Allocation {
    OpenClOwned<cl_mem> buffer;
    std::size_t device_bytes;
  };

  [[nodiscard]] std::string identity() const override { return limits_.identity; }
  std::shared_ptr<Module> compile(const std::string& source, const std::string& options) override;
  std::shared_ptr<Module> load(std::string_view binary) override;

  /// Returns the context, which is made on first use because listing the devices must not start them.
  cl_context context();
  OpenClOwned<cl_command_queue> open_queue();

  cl_device_id device_;
  OpenClLimits limits_;
  std::mutex context_mutex_;
  OpenClOwned<cl_context> context_;
  // Only `allocate` and `free` change the next three members, and `DeviceMemory` calls those under its lock.
  OpenClOwned<cl_command_queue> mapping_queue_;
  std::map<std::byte*, Allocation> allocations_;
  std::atomic<std::size_t> allocated_ = 0;
  Jit jit_{*this};
};

}  // namespace octad::detail
