#pragma once

#include <array>
#include <string_view>

#include "script/interpret/matrix.hpp"

namespace octad::script {

/// The positions that a subscript selects, counted from 0.
class Subscript {
 public:
  /// Makes the subscript `:`, which selects every position.
  Subscript() = default;
  /// `value` holds indices from 1, or is a logical mask.
  explicit Subscript(const Matrix& value);

  [[nodiscard]] bool is_colon() const { return !indices_.is_set(); }
  [[nodiscard]] Shape shape() const { return indices_.shape(); }
  [[nodiscard]] std::size_t count(std::size_t extent) const { return is_colon() ? extent : indices_.size(); }
  /// The length that a dimension of `extent` elements needs in order to hold every position of the subscript.
  [[nodiscard]] std::size_t reach(std::size_t extent) const { return std::max(largest_, extent); }
  [[nodiscard]] std::size_t operator[](std::size_t i) const {
    return is_colon() ? i : static_cast<std::size_t>(indices_[i]) - 1;
  }

 private:
  Matrix indices_;
  std::size_t largest_ = 0;
};

/// The subscripts of an index expression: two, or one that counts down the columns and is kept in `rows`.
struct Selection {
  /// Calls `visit(place)` with the offset of each selected element, in order.
  void for_each(Shape shape, auto visit) const {
    const std::size_t height = rows.count(is_linear ? shape.size() : shape.rows);
    const std::size_t width = is_linear ? 1 : columns.count(shape.columns);
    for (std::size_t column = 0; height != 0 && column < width; ++column) {
      for (std::size_t row = 0; row < height; ++row) visit(rows[row] + columns[column] * shape.rows);
    }
  }

  Subscript rows{};
  Subscript columns{};
  bool is_linear = true;
};

Matrix select(const Matrix& source, const Selection& selection, std::string_view name);
/// Assigns `value` to the selected elements. The target grows as needed, and may be an unset variable.
void assign(Matrix& target, const Selection& selection, const Matrix& value, std::string_view name);

/// The shape after one subscript has grown the matrix to `size` elements. A matrix that cannot grow so keeps its shape.
Shape lengthened(Shape shape, std::size_t size);

/// The indices, from 1, of the elements that are not 0.
Matrix find_nonzero(const Matrix& matrix);

enum class Direction { down, across };
Matrix concatenate(std::span<const Matrix> parts, Direction direction);

}  // namespace octad::script
