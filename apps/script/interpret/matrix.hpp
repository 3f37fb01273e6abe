#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace octad::script {

enum class Kind : std::uint8_t {
  none,  ///< The kind of a variable that is not set, and of what `disp` returns.
  number,
  logical,
  single_quoted,  ///< Text whose escapes are replaced only if it is used as a format.
  double_quoted
};

/// Octave displays ranges and diagonal matrices in special ways, and never computes with a diagonal matrix's zeros.
enum class Form : std::uint8_t { full, range, diagonal };

struct Shape {
  [[nodiscard]] std::size_t size() const { return rows * columns; }
  [[nodiscard]] bool is_vector() const { return (rows == 1) != (columns == 1); }
  /// Returns text such as "2x3".
  [[nodiscard]] std::string text() const;
  bool operator==(const Shape&) const = default;

  std::size_t rows = 0;
  std::size_t columns = 0;
};

/// Limits the memory of all the process's matrices together. A matrix that would pass the limit is refused.
void limit_matrix_memory(std::size_t bytes);

/// A script's value: doubles, stored column by column. Copies share their elements until one of them is changed.
class Matrix {
 public:
  Matrix() = default;
  explicit Matrix(double scalar, Kind its_kind = Kind::number) : kind(its_kind), shape_{1, 1}, scalar_(scalar) {}
  /// Makes a matrix of zeros.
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
  /// If other matrices share the elements, this copies them first.
  std::span<double> mutable_elements();

  /// Each element keeps its row and column, and new elements are 0.
  void resize(Shape shape);
  /// The elements keep their order in memory, so the new shape must have the same size.
  void reshape(Shape shape) { shape_ = shape, form = Form::full; }

  /// Returns the elements as bytes, and throws if one is not the code of a character.
  [[nodiscard]] std::string text() const;
  /// Returns the only element, or throws an error that says that `what` must be one number.
  [[nodiscard]] double scalar(std::string_view what) const;

  Kind kind = Kind::none;
  Form form = Form::full;

 private:
  /// The elements between the matrix's size and the capacity are always 0.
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

/// Converts a length that a script asks for. It must be whole, and a negative one counts as 0.
std::size_t extent_of(double length);

}  // namespace octad::script
