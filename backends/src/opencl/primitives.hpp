#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>

#include "opencl/opencl_device.hpp"

namespace octad::detail {

/// The radix sort and the running sum on one OpenCL queue. CUDA gets these from CUB.
class Primitives {
 public:
  Primitives(OpenClDevice& device, DeviceQueue& queue);

  [[nodiscard]] std::size_t scratch_bytes() const;
  /// Sorts `from` into `to`, and overwrites `from`.
  void radix_sort(SortArrays from, SortArrays to, std::uint32_t count, std::byte* scratch) const;
  void running_sum(std::uint32_t* numbers, std::uint32_t count, std::byte* scratch) const;

 private:
  [[nodiscard]] std::uint32_t groups_for(std::uint32_t count) const;
  void launch(const char* kernel, std::uint32_t groups, std::initializer_list<KernelArgument> arguments) const;

  DeviceQueue& queue_;
  std::uint32_t most_groups_;
  Fitted<OpenClProgram> program_;
};

}  // namespace octad::detail
