#pragma once

#include <array>
#include <string_view>

#include "script/interpret/matrix.hpp"

namespace octad::script {

/// The places, from 0, that a subscript names.
class Subscript {
 public:
  /// `:`, which names all.
  Subscript() = default;
  /// Of numbers, or a logical mask.
  explicit Subscript(const Matrix& value);

  [[nodiscard]] bool is_colon() const { return !indices_.is_set(); }
  [[nodiscard]] Shape shape() const { return indices_.shape(); }
  [[nodiscard]] std::size_t count(std::size_t extent) const { return is_colon() ? extent : indices_.size(); }
  /// The extent that holds both it and that.
  [[nodiscard]] std::size_t reach(std::size_t extent) const { return std::max(largest_, extent); }
  [[nodiscard]] std::size_t operator[](std::size_t i) const {
    return is_colon() ? i : static_cast<std::size_t>(indices_[i]) - 1;
  }

 private:
  Matrix indices_;
  std::size_t largest_ = 0;
};

/// One subscript, which counts down the columns, or two.
struct Selection {
  /// Calls `visit(place)` in order.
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
/// The target grows as it must, and need not be set.
void assign(Matrix& target, const Selection& selection, const Matrix& value, std::string_view name);

/// The shape in which one subscript can reach so far. It is too small if there is none.
Shape lengthened(Shape shape, std::size_t size);

/// The places of the elements that are not 0, from 1.
Matrix find_nonzero(const Matrix& matrix);

enum class Direction { down, across };
Matrix concatenate(std::span<const Matrix> parts, Direction direction);

}  // namespace octad::script
