#include "script/interpret/algebra.hpp"

#include <algorithm>
#include <climits>
#include <limits>
#include <vector>

#include "script/interpret/limits.hpp"
#include "script/interpret/operators.hpp"
#include "script/interpret/shared_library.hpp"

namespace octad::script {
namespace {

// Fortran takes every argument by address. The lengths of any strings follow as hidden arguments.
template <class T>
auto by_address(T& argument) {
  if constexpr (std::is_pointer_v<T>) {
    return argument;
  } else {
    return &argument;
  }
}

template <class... Arguments>
void call_fortran(const SharedLibrary& library, const char* name, Arguments... arguments) {
  constexpr std::size_t one = 1;
  auto* const routine =
      library.find<void(decltype(by_address(arguments))..., std::size_t, std::size_t, std::size_t)>(name);
  if (routine == nullptr)
    refuse("this needs BLAS and LAPACK, such as Debian's libopenblas0, and `{}` is in none", name);
  routine(by_address(arguments)..., one, one, one);
}

const SharedLibrary& blas() {
  static const SharedLibrary library{"libopenblas.so.0", "libblas.so.3"};
  return library;
}

/// Calls a LAPACK routine, and returns whether it succeeded.
bool lapack(const char* name, auto... arguments) {
  static const SharedLibrary library{"libopenblas.so.0", "liblapack.so.3"};
  int status = 0;
  call_fortran(library, name, arguments..., &status);
  return status == 0;
}

/// Multiplies or divides by a diagonal matrix, which scales rows. Its zeros take no part, so an Inf makes no NaN.
Matrix scaled_rows(const Matrix& diagonal, const Matrix& scaled, std::size_t rows, double (*scale)(double, double)) {
  Matrix result(Shape{rows, scaled.columns()});
  double* const elements = result.mutable_elements().data();
  for (std::size_t column = 0; column < scaled.columns(); ++column) {
    for (std::size_t row = 0; row < std::min(diagonal.rows(), diagonal.columns()); ++row)
      elements[row + column * rows] = scale(diagonal.at(row, row), scaled.at(row, column));
  }
  return scaled.is_diagonal() ? diagonal_of(result) : result;
}

bool all_finite(const Matrix& matrix) { return std::ranges::all_of(matrix.elements(), is_finite); }

void require_finite(const Matrix& matrix) {
  if (!all_finite(matrix)) refuse("solving with a matrix that holds Inf or NaN is outside the subset");
}

Matrix as_numbers(Matrix matrix) {
  matrix.kind = Kind::number;
  matrix.form = Form::full;
  return matrix;
}

Matrix least_squares(Matrix matrix, Matrix right_sides) {
  require_finite(right_sides);
  const int rows = blas_length(matrix.rows());
  const int columns = blas_length(matrix.columns());
  right_sides.resize({std::max(matrix.rows(), matrix.columns()), right_sides.columns()});
  std::vector<double> singular_values(std::min(matrix.rows(), matrix.columns()));
  const auto solve = [&](double* work, int work_size, int* whole_work) {
    int rank = 0;
    if (!lapack("dgelsd_", rows, columns, blas_length(right_sides.columns()), matrix.mutable_elements().data(), rows,
                right_sides.mutable_elements().data(), std::max(rows, columns), singular_values.data(), -1.0, &rank,
                work, work_size, whole_work))
      refuse("LAPACK found no solution");
  };
  double work_size = 0;
  int whole_work_size = 0;
  solve(&work_size, -1, &whole_work_size);
  Matrix work(Shape{1, extent_of(work_size)});
  solve(work.mutable_elements().data(), blas_length(work.size()), std::vector<int>(extent_of(whole_work_size)).data());
  right_sides.resize({matrix.columns(), right_sides.columns()});
  return right_sides;
}

/// The LU factors of a square matrix. As in Octave, a triangular matrix is used as it is.
class Factors {
 public:
  explicit Factors(const Matrix& matrix)
      : factors_(matrix), order_(blas_length(matrix.rows())), triangle_(triangle_of(matrix)), pivots_(matrix.rows()) {
    std::vector<double> work(4 * matrix.rows());
    std::vector<int> whole_work(matrix.rows());
    if (triangle_ != 0) {
      lapack("dtrcon_", '1', triangle_, 'N', order_, factors_.data(), order_, &condition_, work.data(),
             whole_work.data());
    } else if (lapack("dgetrf_", order_, order_, factors_.mutable_elements().data(), order_, pivots_.data())) {
      lapack("dgecon_", '1', order_, factors_.data(), order_, column_norm(matrix), &condition_, work.data(),
             whole_work.data());
    }
  }

  [[nodiscard]] bool is_triangular() const { return triangle_ != 0; }
  [[nodiscard]] bool is_singular() const { return condition_ == 0; }
  [[nodiscard]] bool is_nearly_singular() const { return 1 + condition_ == 1; }

  [[nodiscard]] Matrix solve(Matrix right_sides) const {
    const int count = blas_length(right_sides.columns());
    double* const values = right_sides.mutable_elements().data();
    is_triangular() ? lapack("dtrtrs_", triangle_, 'N', 'N', order_, count, factors_.data(), order_, values, order_)
                    : lapack("dgetrs_", 'N', order_, count, factors_.data(), order_, pivots_.data(), values, order_);
    return right_sides;
  }

 private:
  /// Returns 'U' or 'L' for an upper or lower triangular matrix with no 0 on its diagonal, and 0 for any other.
  static char triangle_of(const Matrix& matrix) {
    bool is_upper = true;
    bool is_lower = true;
    for (std::size_t i = 0; i < matrix.rows() && (is_upper || is_lower); ++i) {
      if (matrix.at(i, i) == 0) return 0;
      for (std::size_t j = 0; j < i; ++j) {
        is_upper &= matrix.at(i, j) == 0;
        is_lower &= matrix.at(j, i) == 0;
      }
    }
    if (is_upper) return 'U';
    return is_lower ? 'L' : 0;
  }

  static double column_norm(const Matrix& matrix) {
    double largest = 0;
    for (std::size_t column = 0; column < matrix.columns(); ++column) {
      double sum = 0;
      for (std::size_t row = 0; row < matrix.rows(); ++row) sum += fabs(matrix.at(row, column));
      largest = std::max(largest, sum);
    }
    return std::min(largest, std::numeric_limits<double>::max());
  }

  Matrix factors_;
  int order_;
  char triangle_;
  std::vector<int> pivots_;
  double condition_ = 0;  // The reciprocal of the condition number.
};

Factors factors_of(const Matrix& matrix, const Context& context) {
  Factors factors(matrix);
  if (factors.is_nearly_singular()) context.warn("the matrix is singular to machine precision");
  return factors;
}

}  // namespace

int blas_length(std::size_t length) {
  if (length > INT_MAX) refuse("a length of {} is too large for BLAS", length);
  return static_cast<int>(length);
}

// The tiles depend on the shapes alone, so the rounding is the same for any number of workers.
Matrix product_of(const Matrix& left, const Matrix& right, Executor& executor) {
  if (left.is_diagonal()) return scaled_rows(left, right, left.rows(), [](double by, double x) { return by * x; });
  if (right.is_diagonal()) return transposed(product_of(transposed(right), transposed(left), executor));
  Matrix product(Shape{left.rows(), right.columns()});
  if (product.size() == 0 || left.columns() == 0 || executor.multiply_on_device(left, right, product)) return product;

  constexpr std::size_t tile = limits::product_tile;
  const std::size_t tiles_down = (product.rows() + tile - 1) / tile;
  double* const elements = product.mutable_elements().data();
  executor.side_by_side(tiles_down * ((product.columns() + tile - 1) / tile), [&](std::size_t number) {
    const std::size_t row = number % tiles_down * tile;
    const std::size_t column = number / tiles_down * tile;
    const int rows = blas_length(left.rows());
    const int depth = blas_length(left.columns());
    call_fortran(blas(), "dgemm_", 'N', 'N', blas_length(std::min(tile, product.rows() - row)),
                 blas_length(std::min(tile, product.columns() - column)), depth, 1.0, left.data() + row, rows,
                 right.data() + column * right.rows(), depth, 0.0, elements + row + column * product.rows(), rows);
  });
  return product;
}

Matrix solution_of(const Matrix& matrix, const Matrix& right_sides, const Context& context) {
  if (matrix.size() == 0 || right_sides.size() == 0) return Matrix(Shape{matrix.columns(), right_sides.columns()});
  if (matrix.is_diagonal())
    return scaled_rows(matrix, right_sides, matrix.columns(), [](double by, double x) { return by == 0 ? 0 : x / by; });
  require_finite(matrix);
  if (matrix.rows() == matrix.columns()) {
    const Factors factors = factors_of(matrix, context);
    if (factors.is_triangular() || !factors.is_nearly_singular()) return factors.solve(as_numbers(right_sides));
  }
  return least_squares(matrix, as_numbers(right_sides));
}

Matrix inverse_of(const Matrix& matrix, const Context& context) {
  if (matrix.rows() != matrix.columns()) refuse("mismatched sizes: a {} matrix has no inverse", matrix.shape().text());
  if (matrix.size() <= 1) return elementwise(scalar_function(Operator::divide), Matrix(1.0), matrix);
  require_finite(matrix);
  const Factors factors = factors_of(matrix, context);
  if (factors.is_singular()) refuse("the matrix is singular, and has no inverse");
  const Matrix inverse = factors.solve(as_numbers(identity_matrix(matrix.shape())));
  return matrix.is_diagonal() ? diagonal_of(inverse) : inverse;
}

}  // namespace octad::script
