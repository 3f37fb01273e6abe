#pragma once

#include <cstddef>
#include <memory>
#include <string_view>
#include <utility>

#include "io/output_file.hpp"

namespace octad::apps {

/// Buffers short texts on their way to a file. The buffer is small enough to stay in cache.
class Printer {
 public:
  explicit Printer(OutputFile& file) : file_(file) {}

  Printer& operator<<(std::string_view text) {
    if (text.size() > capacity - size_) [[unlikely]] {
      flush();
      if (text.size() > capacity) return file_.write(text), *this;
    }
    size_ += text.copy(buffer_.get() + size_, text.size());
    return *this;
  }
  Printer& operator<<(char byte) { return *this << std::string_view(&byte, 1); }

  /// Calls `format(pair, *this)` for each pair, and flushes.
  void print_each(const auto& pairs, auto&& format) {
    for (const auto& pair : pairs) format(pair, *this);
    flush();
  }

  void flush() { file_.write({buffer_.get(), std::exchange(size_, 0)}); }

 private:
  static constexpr std::size_t capacity = std::size_t{256} << 10;

  OutputFile& file_;
  // NOLINTNEXTLINE(*-avoid-c-arrays): a container would zero the whole buffer, even for one line of output.
  std::unique_ptr<char[]> buffer_ = std::make_unique_for_overwrite<char[]>(capacity);
  std::size_t size_ = 0;
};

}  // namespace octad::apps
