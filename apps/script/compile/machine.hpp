#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "script/compile/kernel.hpp"
#include "script/interpret/executor.hpp"

namespace octad::script {

/// The elements of a matrix that a kernel uses.
struct KernelArray {
  const double* data;
  double* writable;  ///< Equal to `data` if the kernel writes to the matrix, and null otherwise.
  std::size_t size;
};

/// Runs all of a kernel's iterations, and returns the totals of its accumulators. If `start` is not empty, one lane
/// runs them in order, from those totals. A machine that cannot do that returns nothing.
using CompiledKernel = std::function<std::vector<double>(std::span<const KernelArray>, std::span<const double> start)>;

/// All that the language needs of the computer: an executor that can also compile kernels. The sections of a parsec
/// call it from many threads at once.
class Machine : public Executor {
 public:
  /// Whether the user has asked for loops to run on a device.
  [[nodiscard]] virtual bool is_device() const = 0;
  /// Returns an empty function if there is no compiler, or if it has failed before. `kernel` must outlive the result.
  virtual CompiledKernel compile(const Kernel& kernel) = 0;
};

}  // namespace octad::script
