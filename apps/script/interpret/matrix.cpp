#include "script/interpret/matrix.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>

#include "script/interpret/limits.hpp"
#include "script/interpret/scalar.hpp"
#include "script/parse/error.hpp"

namespace octad::script {
namespace {

std::atomic<std::size_t> allowed_bytes = std::size_t{1} << 46;
std::atomic<std::size_t> held_bytes = 0;

std::size_t spare_elements() {
  const std::size_t allowed = allowed_bytes;
  return (allowed - std::min<std::size_t>(held_bytes, allowed)) / sizeof(double);
}

[[noreturn]] void refuse_shape(Shape shape) {
  refuse("a {} matrix is too large for memory: it needs {:.0f} MiB, and {} MiB are left", shape.text(),
         std::ceil(static_cast<double>(shape.rows) * static_cast<double>(shape.columns) * sizeof(double) / 0x1p20),
         spare_elements() * sizeof(double) >> 20);
}

std::size_t checked_size(Shape shape) {
  std::size_t size = 0;
  if (__builtin_mul_overflow(shape.rows, shape.columns, &size)) refuse_shape(shape);
  return size;
}

void* allocate_zeros(std::size_t bytes) {
  if (bytes < limits::mapped_bytes) return std::calloc(bytes, 1);
  void* const memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) return nullptr;
  madvise(memory, bytes, MADV_HUGEPAGE);
  return memory;
}

}  // namespace

std::string Shape::text() const { return fmt::format("{}x{}", rows, columns); }

void limit_matrix_memory(std::size_t bytes) { allowed_bytes = bytes; }

std::size_t extent_of(double length) {
  if (!is_whole(length)) refuse("a size must be a whole number, not {}", length);
  if (length > limits::exact_whole) refuse("a size of {:g} is too large for memory", length);
  return static_cast<std::size_t>(std::max(length, 0.0));
}

Matrix::Storage::Storage(Shape shape, std::size_t wanted) : capacity(wanted) {
  if (capacity <= spare_elements()) data = static_cast<double*>(allocate_zeros(capacity * sizeof(double)));
  if (data == nullptr) refuse_shape(shape);
  held_bytes += capacity * sizeof(double);
}

Matrix::Storage::~Storage() {
  const std::size_t bytes = capacity * sizeof(double);
  bytes < limits::mapped_bytes ? std::free(data) : void(munmap(data, bytes));
  held_bytes -= bytes;
}

Matrix::Matrix(Shape shape, Kind its_kind) : kind(its_kind), shape_(shape) {
  if (checked_size(shape) > 1) storage_ = std::make_shared<Storage>(shape, size());
}

Matrix::Matrix(std::string_view text, Kind its_kind) : Matrix(Shape{1, text.size()}, its_kind) {
  std::ranges::transform(text, mutable_elements().begin(), [](char byte) { return static_cast<unsigned char>(byte); });
}

std::span<double> Matrix::mutable_elements() {
  if (storage_.use_count() > 1) {
    auto own = std::make_shared<Storage>(shape_, std::max<std::size_t>(size(), 1));
    std::ranges::copy(elements(), own->data);
    storage_ = std::move(own);
  }
  return {storage_ ? storage_->data : &scalar_, size()};
}

void Matrix::resize(Shape shape) {
  if (shape == shape_) return;
  const std::size_t needed = checked_size(shape);
  const bool appends =
      size() != 0 && needed > size() && (shape.rows == rows() || (columns() == 1 && shape.rows > rows()));
  if (appends && storage_.use_count() == 1 && needed <= storage_->capacity) return reshape(shape);

  // Appending reserves spare room, so that growing a matrix one element at a time takes linear time.
  Matrix resized(Shape{}, kind);
  const std::size_t spare = appends ? std::min(size(), spare_elements() / 4) : 0;
  if (needed != 0) resized.storage_ = std::make_shared<Storage>(shape, std::max(needed, size() * appends + spare));
  resized.shape_ = shape;
  const std::size_t kept_rows = std::min(rows(), shape.rows);
  for (std::size_t column = 0; kept_rows != 0 && column < std::min(columns(), shape.columns); ++column)
    std::copy_n(data() + column * rows(), kept_rows, resized.storage_->data + column * shape.rows);
  *this = std::move(resized);
}

std::string Matrix::text() const {
  std::string bytes;
  for (const double code : elements()) {
    if (!is_whole(code) || code < 0 || code > 255) refuse("{} is not the code of a character", code);
    bytes += static_cast<char>(static_cast<unsigned char>(code));
  }
  return bytes;
}

double Matrix::scalar(std::string_view what) const {
  if (!is_scalar() || is_text()) refuse("{} must be one number, not {}", what, is_text() ? "text" : shape_.text());
  return *data();
}

}  // namespace octad::script
