#include "script/interpret/workspace.hpp"

#include "script/interpret/indexing.hpp"

namespace octad::script {

Extent::Extent(const Expression& call, const Expression& subscript) : slot(call.slot) {
  if (call.operands.size() == 2) dimensions = &subscript == call.operands.data() ? height : width;
}

Iterations::Iterations(Matrix columns)
    : range_(1, 1, columns.size() == 0 ? 0 : static_cast<double>(columns.columns())), columns_(std::move(columns)) {}

Matrix Iterations::at(double k) const {
  if (!columns_.is_set()) return Matrix(range_.at(k));
  if (columns_.rows() == 1) return Matrix(columns_[static_cast<std::size_t>(k)], columns_.kind);
  return select(columns_, {.columns = Subscript(Matrix(k + 1)), .is_linear = false}, "");
}

Matrix Iterations::whole() const {
  if (columns_.is_set()) return columns_;
  Matrix values(Shape{1, extent_of(count())});
  values.form = Form::range;
  for (double k = 0; double& value : values.mutable_elements()) value = range_.at(k++);
  return values;
}

std::string Iterations::describe(std::string_view variable, double k) const {
  if (columns_.rows() > 1) return fmt::format("{} = column {}", variable, k + 1);
  return fmt::format("{} = {:.15g}", variable, at(k)[0]);
}

}  // namespace octad::script
