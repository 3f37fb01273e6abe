#include "script/interpret/indexing.hpp"

#include <algorithm>
#include <utility>

#include "script/interpret/limits.hpp"
#include "script/interpret/scalar.hpp"
#include "script/parse/error.hpp"

namespace octad::script {
namespace {

void check_reach(const Subscript& subscript, std::size_t extent, std::string_view unit, std::string_view name) {
  if (subscript.reach(extent) == extent) return;
  refuse("index {} is out of range: `{}` has {} {}{}", subscript.reach(extent), name, extent, unit,
         extent == 1 ? "" : "s");
}

/// The shape of the result of indexing with one subscript. A vector that is indexed by a vector keeps its direction.
Shape linear_shape(Shape source, const Subscript& subscript) {
  if (subscript.is_colon()) return {source.size(), 1};
  const Shape shape = subscript.shape();
  if (!source.is_vector() || !shape.is_vector()) return shape;
  return source.rows == 1 ? Shape{1, shape.size()} : Shape{shape.size(), 1};
}

bool is_leading(const Subscript& subscript, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) {
    if (subscript[i] != i) return false;
  }
  return true;
}

Form form_of_part(const Matrix& diagonal, const Selection& selection, Shape part) {
  if (selection.is_linear) return Form::full;
  if (part == diagonal.shape() && !(selection.rows.is_colon() && selection.columns.is_colon()))
    refuse("permutation matrices are outside the subset; index `full(eye(n))` instead");
  return is_leading(selection.rows, part.rows) && is_leading(selection.columns, part.columns) ? Form::diagonal
                                                                                              : Form::full;
}

/// In a matrix that has no shape yet, a colon takes its length from the value.
Shape first_shape(const Selection& selection, Shape value) {
  const auto length = [&](const Subscript& own, const Subscript& other, std::size_t in_value) {
    if (!own.is_colon()) return own.reach(0);
    return !other.is_colon() && other.count(0) == 1 ? value.size() : in_value;
  };
  return {length(selection.rows, selection.columns, value.rows),
          length(selection.columns, selection.rows, value.columns)};
}

Shape shape_to_hold(Shape shape, const Selection& selection, Shape value, std::string_view name) {
  if (selection.is_linear) {
    const std::size_t size = selection.rows.reach(shape.size());
    if (lengthened(shape, size).size() < size)
      refuse("index {} is out of range: `{}` is {}, and one subscript cannot grow it", size, name, shape.text());
    return lengthened(shape, size);
  }
  if (shape == Shape{}) return first_shape(selection, value);
  return {selection.rows.reach(shape.rows), selection.columns.reach(shape.columns)};
}

void check_fit(Shape shape, const Selection& selection, Shape value, std::string_view name) {
  if (value.size() == 1) return;
  const Shape part = selection.is_linear
                         ? Shape{selection.rows.count(shape.size()), 1}
                         : Shape{selection.rows.count(shape.rows), selection.columns.count(shape.columns)};
  if (part == value) return;
  if (part.size() == value.size() && (selection.is_linear || (part.is_vector() && value.is_vector()))) return;
  refuse("mismatched sizes: a {} part of `{}` cannot take a {} value", part.text(), name, value.text());
}

void check_kind(const Matrix& target, const Matrix& value, std::string_view name) {
  if (target.is_text() && !value.is_text()) refuse("`{}` is text, and cannot take numbers", name);
  if (target.kind != Kind::logical) return;
  if (!std::ranges::all_of(value.elements(), [](double x) { return x == 0 || x == 1; }))
    refuse("`{}` is logical, and can take only 0 and 1", name);
}

bool stays_diagonal(const Matrix& target, const Selection& selection) {
  if (!target.is_diagonal() || selection.rows.count(0) != 1) return false;
  const std::size_t row = selection.rows[0];
  if (selection.is_linear) return row % target.rows() == row / target.rows();
  return selection.columns.count(0) == 1 && selection.columns[0] == row;
}

/// The shape of a concatenation. `[]` fits beside anything, and an empty vector that does not fit is ignored.
Shape joined(Shape first, Shape second, Direction direction) {
  if (direction == Direction::across && first.rows == second.rows) return {first.rows, first.columns + second.columns};
  if (direction == Direction::down && first.columns == second.columns) return {first.rows + second.rows, first.columns};
  if (first == Shape{} || second == Shape{}) return first == Shape{} ? second : first;
  const auto is_void = [](Shape shape) { return shape.rows + shape.columns == 1; };
  if (is_void(second)) return is_void(first) ? Shape{} : first;
  if (is_void(first)) return second;
  refuse("mismatched sizes: {} cannot stand {} {}", first.text(), direction == Direction::down ? "above" : "beside",
         second.text());
}

Kind joined_kind(std::span<const Matrix> parts) {
  const auto all_are = [&](Kind kind) { return std::ranges::count(parts, kind, &Matrix::kind) == std::ssize(parts); };
  if (std::ranges::any_of(parts, &Matrix::is_text))
    return all_are(Kind::double_quoted) ? Kind::double_quoted : Kind::single_quoted;
  return !parts.empty() && all_are(Kind::logical) ? Kind::logical : Kind::number;
}

}  // namespace

Subscript::Subscript(const Matrix& value) : indices_(value.kind == Kind::logical ? find_nonzero(value) : value) {
  if (value.kind == Kind::logical && value.shape() == Shape{}) indices_.reshape({0, 1});
  if (value.is_text()) refuse("text as an index is outside the subset");
  for (const double index : indices_.elements()) {
    if (!is_index(index, limits::exact_whole))
      refuse("index {} is out of range: indices are whole numbers from 1", index);
    largest_ = std::max(largest_, static_cast<std::size_t>(index));
  }
}

Matrix select(const Matrix& source, const Selection& selection, std::string_view name) {
  Shape shape;
  if (selection.is_linear) {
    check_reach(selection.rows, source.size(), "element", name);
    shape = linear_shape(source.shape(), selection.rows);
  } else {
    check_reach(selection.rows, source.rows(), "row", name);
    check_reach(selection.columns, source.columns(), "column", name);
    shape = {selection.rows.count(source.rows()), selection.columns.count(source.columns())};
  }
  Matrix part(shape, source.kind);
  selection.for_each(source.shape(), [&, next = part.mutable_elements().data()](std::size_t place) mutable {
    *next++ = source[place];
  });
  if (source.is_diagonal()) part.form = form_of_part(source, selection, shape);
  return part;
}

void assign(Matrix& target, const Selection& selection, const Matrix& value, std::string_view name) {
  const Shape shape = shape_to_hold(target.shape(), selection, value.shape(), name);
  check_fit(shape, selection, value.shape(), name);
  check_kind(target, value, name);
  if (!target.is_set()) target.kind = value.kind;
  target.resize(shape);
  if (!stays_diagonal(target, selection)) target.form = Form::full;
  double* const elements = target.mutable_elements().data();
  const double* next = value.data();
  const std::size_t step = value.is_scalar() ? 0 : 1;
  selection.for_each(shape, [&](std::size_t place) { elements[place] = *std::exchange(next, next + step); });
}

Shape lengthened(Shape shape, std::size_t size) {
  if (size <= shape.size()) return shape;
  if (shape.rows <= 1) return {1, size};
  return shape.columns == 1 ? Shape{size, 1} : shape;
}

Matrix find_nonzero(const Matrix& matrix) {
  const std::size_t count = matrix.size() - static_cast<std::size_t>(std::ranges::count(matrix.elements(), 0.0));
  Shape shape = matrix.rows() == 1 ? Shape{1, count} : Shape{count, 1};
  if (matrix.is_scalar() || matrix.shape() == Shape{}) shape = {count, count};
  Matrix places(shape);
  double* next = places.mutable_elements().data();
  for (std::size_t place = 0; place < matrix.size(); ++place) {
    if (matrix[place] != 0) *next++ = static_cast<double>(place + 1);
  }
  return places;
}

Matrix concatenate(std::span<const Matrix> parts, Direction direction) {
  Shape shape;
  for (const Matrix& part : parts) shape = joined(shape, part.shape(), direction);
  Matrix whole(shape, joined_kind(parts));
  double* corner = whole.mutable_elements().data();
  for (const Matrix& part : parts) {
    if (part.size() == 0) continue;
    if (whole.is_text() && !part.is_text()) void(part.text());
    for (std::size_t column = 0; column < part.columns(); ++column)
      std::copy_n(part.data() + column * part.rows(), part.rows(), corner + column * shape.rows);
    corner += direction == Direction::down ? part.rows() : part.size();
  }
  return whole;
}

}  // namespace octad::script
