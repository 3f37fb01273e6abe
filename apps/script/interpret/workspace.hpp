#pragma once

#include <string>
#include <vector>

#include "script/interpret/builtins.hpp"
#include "script/interpret/matrix.hpp"
#include "script/parse/syntax.hpp"

namespace octad::script {

/// The variables of a running script. Each vector has an element for every `Slot`.
struct Workspace {
  Matrix& operator[](Slot slot) { return variables[slot]; }
  const Matrix& operator[](Slot slot) const { return variables[slot]; }

  const std::vector<std::string>& names;
  const std::vector<Function>& functions;
  std::vector<Matrix> variables = std::vector<Matrix>(names.size());
};

/// One or both dimensions of a variable. It says what `end` stands for in a subscript.
struct Extent {
  enum Dimensions : unsigned { height = 1, width = 2, both = 3 };

  /// Makes the extent that `end` has in `subscript`, which is one of the operands of `call`.
  Extent(const Expression& call, const Expression& subscript);

  Slot slot;
  Dimensions dimensions = both;
};

/// The values that a loop's variable takes: the numbers of a range, or the columns of a matrix.
class Iterations {
 public:
  explicit Iterations(Range range) : range_(range) {}
  explicit Iterations(Matrix columns);

  /// A loop over a matrix has the range from 1 to the number of its columns.
  [[nodiscard]] const Range& range() const { return range_; }
  /// The result is unset for a loop over a range.
  [[nodiscard]] const Matrix& matrix() const { return columns_; }
  [[nodiscard]] double count() const { return range_.count; }
  /// The value in iteration `k`, counted from 0.
  [[nodiscard]] Matrix at(double k) const;
  /// All the values, as the columns of one matrix.
  [[nodiscard]] Matrix whole() const;
  /// Names iteration `k` for an error, as in "i = 3".
  [[nodiscard]] std::string describe(std::string_view variable, double k) const;

 private:
  Range range_;
  Matrix columns_;
};

}  // namespace octad::script
