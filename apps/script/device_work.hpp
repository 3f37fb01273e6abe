// Runs a script's loops and products on a device. Each call opens a stream of its own and waits for it, so the sections
// of a parsec can use the device at the same time.
#pragma once

#include "device/device_module.hpp"
#include "script/compile/kernel.hpp"
#include "script/compile/machine.hpp"

namespace octad::detail {
class DeviceMemory;
}  // namespace octad::detail

namespace octad::script {

using DeviceCode = detail::Fitted<detail::DeviceModule>;

/// Completes a loop's source for blocks of so many threads.
std::string source_for_block(const std::string& source, unsigned threads);
DeviceCode build_for_device(detail::Device& device, const Kernel& kernel);

/// Returns the totals of the kernel's accumulators.
std::vector<double> run_on_device(detail::DeviceMemory& memory, const DeviceCode& code, const Kernel& kernel,
                                  std::span<const KernelArray> arrays);

/// Returns false if cuBLAS is not installed, or does not start.
bool multiply_by_cublas(detail::DeviceMemory& memory, const Matrix& left, const Matrix& right, Matrix& product);

}  // namespace octad::script
