#pragma once

#include <string>
#include <vector>

#include "script/interpret/builtins.hpp"
#include "script/interpret/matrix.hpp"
#include "script/parse/syntax.hpp"

namespace octad::script {

/// What each name means now.
struct Workspace {
  Matrix& operator[](Slot slot) { return variables[slot]; }
  const Matrix& operator[](Slot slot) const { return variables[slot]; }

  const std::vector<std::string>& names;
  const std::vector<Function>& functions;
  std::vector<Matrix> variables = std::vector<Matrix>(names.size());
};

/// What `end` stands for.
struct Extent {
  enum Dimensions : unsigned { height = 1, width = 2, both = 3 };

  /// In that subscript of a call.
  Extent(const Expression& call, const Expression& subscript);

  Slot slot;
  Dimensions dimensions = both;
};

/// What a loop's variable runs through: a range, or the columns of a matrix.
class Iterations {
 public:
  explicit Iterations(Range range) : range_(range) {}
  explicit Iterations(Matrix columns);

  /// For a matrix, from 1 to the number of its columns.
  [[nodiscard]] const Range& range() const { return range_; }
  /// Not set for a range.
  [[nodiscard]] const Matrix& matrix() const { return columns_; }
  [[nodiscard]] double count() const { return range_.count; }
  /// From 0.
  [[nodiscard]] Matrix at(double k) const;
  /// All the values side by side.
  [[nodiscard]] Matrix whole() const;
  /// Such as "i = 3".
  [[nodiscard]] std::string describe(std::string_view variable, double k) const;

 private:
  Range range_;
  Matrix columns_;
};

}  // namespace octad::script
