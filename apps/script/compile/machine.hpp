// What the language needs of the computer.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace octad::script {

struct Kernel;
class Matrix;

/// A matrix that a kernel uses.
struct KernelArray {
  const double* data;
  double* changed;  ///< The same, if the kernel writes to it.
  std::size_t size;
};

/// Runs a kernel's iterations, and returns their tallies.
using CompiledKernel = std::function<std::vector<double>(std::span<const KernelArray>)>;

/// Sections use it from many threads at once.
class Machine {
 public:
  virtual ~Machine() = default;

  /// Whether the user has asked for loops to run on a device.
  [[nodiscard]] virtual bool is_device() const = 0;
  /// Empty if there is no compiler, or it has failed before. The kernel must outlive it.
  virtual CompiledKernel compile(const Kernel& kernel) = 0;
  /// Calls `body` for each number below `count`.
  virtual void side_by_side(std::size_t count, const std::function<void(std::size_t)>& body) = 0;
  /// Returns false if no device does that.
  virtual bool multiply_on_device(const Matrix& left, const Matrix& right, Matrix& product) = 0;
};

enum class Channel { text, warning, plot };
/// Takes what a script says, in order. A plot is SVG.
using Output = std::function<void(Channel, std::string_view)>;

}  // namespace octad::script
