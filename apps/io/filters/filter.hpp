#pragma once

#include <cstddef>
#include <memory>
#include <octad/octad.hpp>
#include <span>
#include <string>
#include <vector>

namespace octad::apps {

/// Converts bytes as they are read, for example by unpacking them.
class Filter {
 public:
  Filter() = default;
  Filter(const Filter&) = delete;
  Filter& operator=(const Filter&) = delete;
  virtual ~Filter() = default;

  /// Converts some of `in` to `out`, and advances both spans past what it has used. It may make no progress until it
  /// has more input, and it may still have output when `in` is empty. Throws `std::runtime_error` for bad data.
  virtual void convert(std::span<char>& in, std::span<char>& out) = 0;
  /// Writes any output that was held back, once the input has ended.
  virtual void flush(std::span<char>& /*out*/) {}
  /// Throws `std::runtime_error` if the input cannot end here, with `unused` bytes left over.
  virtual void check_end(std::size_t unused) const = 0;
  /// The memory that it holds, if that can be much.
  [[nodiscard]] virtual std::size_t memory() const { return 0; }
};

/// Returns a reader of the bytes of `from` as `filter` converts them. Its errors carry the name of `from`.
Reader filtered(Reader from, std::unique_ptr<Filter> filter);

}  // namespace octad::apps
