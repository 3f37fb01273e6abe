#pragma once

#include <cstddef>
#include <memory>
#include <octad/octad.hpp>
#include <span>
#include <string>
#include <vector>

namespace octad::apps {

/// Turns one reader's bytes into another's.
class Filter {
 public:
  Filter() = default;
  Filter(const Filter&) = delete;
  Filter& operator=(const Filter&) = delete;
  virtual ~Filter() = default;

  /// Moves both spans past what it has used. It may need more input to get anywhere, or have output left without any.
  /// Throws `std::runtime_error` for bad data.
  virtual void convert(std::span<char>& in, std::span<char>& out) = 0;
  /// The input has ended.
  virtual void flush(std::span<char>& /*out*/) {}
  /// Throws likewise if the input cannot end here, with these bytes `unused`.
  virtual void check_end(std::size_t unused) const = 0;
};

/// Its errors carry the name of `from`.
Reader filtered(Reader from, std::unique_ptr<Filter> filter);

}  // namespace octad::apps
