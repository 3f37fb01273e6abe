// Runs a script's loops and products on a device. Each call opens a stream of its own and waits for it, so the sections
// of a parsec can use the device at the same time.
#pragma once

#include <mutex>

#include "device/device_module.hpp"
#include "script/compile/kernel.hpp"
#include "script/compile/machine.hpp"

namespace octad::detail {
class DeviceMemory;
}  // namespace octad::detail

namespace octad::script {

struct CublasHandle;

using DeviceCode = detail::Fitted<detail::DeviceModule>;

/// Completes a loop's source for blocks of so many threads.
std::string source_for_block(const std::string& source, unsigned threads);
DeviceCode build_for_device(detail::Device& device, const Kernel& kernel);

/// Returns the totals of the kernel's accumulators.
std::vector<double> run_on_device(detail::DeviceMemory& memory, const DeviceCode& code, const Kernel& kernel,
                                  std::span<const KernelArray> arrays);

/// Multiplies matrices on one device. It keeps cuBLAS's handle, since making one takes longer than most products.
class CublasProducts {
 public:
  CublasProducts() = default;
  CublasProducts(const CublasProducts&) = delete;
  CublasProducts& operator=(const CublasProducts&) = delete;
  ~CublasProducts();

  /// Returns false if cuBLAS is not installed, or does not start.
  bool multiply(detail::DeviceMemory& memory, const Matrix& left, const Matrix& right, Matrix& product);

 private:
  std::mutex mutex_;  // A handle has one stream at a time.
  CublasHandle* handle_ = nullptr;
};

}  // namespace octad::script
