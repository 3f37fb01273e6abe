#pragma once

#include <cstddef>
#include <functional>

namespace octad::script {

class Matrix;

/// What the interpreter needs of the computer: workers, and perhaps a device that multiplies matrices. The sections of
/// a parsec call it from many threads at once.
class Executor {
 public:
  virtual ~Executor() = default;

  /// Calls `body` for each number below `count`, in parallel, and waits for all the calls.
  virtual void side_by_side(std::size_t count, const std::function<void(std::size_t)>& body) = 0;
  /// Returns false if the product is left to the host.
  virtual bool multiply_on_device(const Matrix& left, const Matrix& right, Matrix& product) = 0;
};

}  // namespace octad::script
