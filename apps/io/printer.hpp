#pragma once

#include <cstddef>
#include <octad/detail/scratch.hpp>
#include <string_view>
#include <utility>

#include "io/output_file.hpp"

namespace octad::apps {

/// Buffers short texts on their way to a file. The usual buffer is small enough to stay in cache.
class Printer {
 public:
  static constexpr std::size_t usual_bytes = std::size_t{256} << 10;

  Printer(OutputFile& file, Runtime& runtime, std::size_t bytes = usual_bytes) : file_(file), buffer_(runtime, bytes) {}

  Printer& operator<<(std::string_view text) {
    if (text.size() > room()) [[unlikely]] {
      flush();
      if (text.size() > room()) return file_.write(text), *this;
    }
    size_ += text.copy(buffer_.bytes().data() + size_, text.size());
    return *this;
  }
  Printer& operator<<(char byte) { return *this << std::string_view(&byte, 1); }

  /// Calls `format(pair, *this)` for each pair, and flushes.
  void print_each(const auto& pairs, auto&& format) {
    for (const auto& pair : pairs) format(pair, *this);
    flush();
  }

  /// How much more it takes before it writes.
  [[nodiscard]] std::size_t room() const { return buffer_.bytes().size() - size_; }

  void flush() { file_.write({buffer_.bytes().data(), std::exchange(size_, 0)}); }

 private:
  OutputFile& file_;
  detail::Scratch buffer_;
  std::size_t size_ = 0;
};

}  // namespace octad::apps
