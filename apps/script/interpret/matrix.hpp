#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace octad::script {

enum class Kind : std::uint8_t {
  none,  ///< Of a variable that is not set, and of what `disp` returns.
  number,
  logical,
  single_quoted,  ///< Text whose escapes a format has yet to replace.
  double_quoted
};

/// Octave shows these in ways of their own, and never computes with the zeros of a diagonal matrix.
enum class Form : std::uint8_t { full, range, diagonal };

struct Shape {
  [[nodiscard]] std::size_t size() const { return rows * columns; }
  [[nodiscard]] bool is_vector() const { return (rows == 1) != (columns == 1); }
  /// Such as "2x3".
  [[nodiscard]] std::string text() const;
  bool operator==(const Shape&) const = default;

  std::size_t rows = 0;
  std::size_t columns = 0;
};

/// For all the matrices of the process together. One that would pass it is refused.
void limit_matrix_memory(std::size_t bytes);

/// Doubles, column by column. Copies share them until one is changed.
class Matrix {
 public:
  Matrix() = default;
  explicit Matrix(double scalar, Kind its_kind = Kind::number) : kind(its_kind), shape_{1, 1}, scalar_(scalar) {}
  /// Of zeros.
  explicit Matrix(Shape shape, Kind its_kind = Kind::number);
  Matrix(std::string_view text, Kind its_kind);

  [[nodiscard]] Shape shape() const { return shape_; }
  [[nodiscard]] std::size_t rows() const { return shape_.rows; }
  [[nodiscard]] std::size_t columns() const { return shape_.columns; }
  [[nodiscard]] std::size_t size() const { return shape_.size(); }
  [[nodiscard]] bool is_set() const { return kind != Kind::none; }
  [[nodiscard]] bool is_scalar() const { return size() == 1; }
  [[nodiscard]] bool is_text() const { return kind >= Kind::single_quoted; }
  [[nodiscard]] bool is_diagonal() const { return form == Form::diagonal && size() > 1; }

  [[nodiscard]] const double* data() const { return storage_ ? storage_->data : &scalar_; }
  [[nodiscard]] std::span<const double> elements() const { return {data(), size()}; }
  [[nodiscard]] double operator[](std::size_t place) const { return data()[place]; }
  [[nodiscard]] double at(std::size_t row, std::size_t column) const { return data()[row + column * rows()]; }
  /// Makes them its own first.
  std::span<double> mutable_elements();

  /// Each element keeps its row and column, and new ones are 0.
  void resize(Shape shape);
  /// Each element keeps its place. The size must stay.
  void reshape(Shape shape) { shape_ = shape, form = Form::full; }

  /// Its elements as bytes. Throws for one that is none.
  [[nodiscard]] std::string text() const;
  /// Throws unless it is a scalar, which `what` should be.
  [[nodiscard]] double scalar(std::string_view what) const;

  Kind kind = Kind::none;
  Form form = Form::full;

 private:
  /// What lies beyond the matrix's size is 0.
  struct Storage {
    Storage(Shape shape, std::size_t wanted);
    Storage(const Storage&) = delete;
    Storage& operator=(const Storage&) = delete;
    ~Storage();

    double* data = nullptr;
    std::size_t capacity;
  };

  Shape shape_;
  double scalar_ = 0;
  std::shared_ptr<Storage> storage_;
};

/// A length that a script asks for: whole, and 0 if it is negative.
std::size_t extent_of(double length);

}  // namespace octad::script
