#pragma once

#include <algorithm>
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

  Printer(OutputFile& file, Runtime& runtime, std::size_t bytes = usual_bytes)
      : file_(file), runtime_(runtime), buffer_(runtime, bytes) {}

  [[gnu::always_inline]] Printer& operator<<(std::string_view text) {
    if (text.size() > room()) [[unlikely]]
      return write_or_keep(text);
    std::ranges::copy(text, buffer_.bytes().data() + std::exchange(size_, size_ + text.size()));
    return *this;
  }
  [[gnu::always_inline]] Printer& operator<<(char byte) { return *this << std::string_view(&byte, 1); }

  /// Calls `format(pair, *this)` for each pair, and flushes.
  void print_each(const auto& pairs, auto&& format) {
    for (const auto& pair : pairs) format(pair, *this);
    flush();
  }

  /// Makes sure that it takes `bytes` more without writing, unless it would then hold more than `most`.
  bool make_room(std::size_t bytes, std::size_t most) { return bytes <= room() || grow(bytes, most); }

  void flush() { file_.write({buffer_.bytes().data(), std::exchange(size_, 0)}); }

 private:
  [[nodiscard]] std::size_t room() const { return buffer_.bytes().size() - size_; }

  [[gnu::noinline]] bool grow(std::size_t bytes, std::size_t most) {
    if (bytes > most - std::min(most, size_)) return false;
    detail::Scratch larger(runtime_, std::min(2 * (size_ + bytes), most));
    std::ranges::copy(buffer_.bytes().first(size_), larger.bytes().data());
    buffer_ = std::move(larger);
    return true;
  }

  [[gnu::noinline]] Printer& write_or_keep(std::string_view text) {
    flush();
    text.size() > room() ? file_.write(text) : void(size_ = text.copy(buffer_.bytes().data(), text.size()));
    return *this;
  }

  OutputFile& file_;
  Runtime& runtime_;
  detail::Scratch buffer_;
  std::size_t size_ = 0;
};

}  // namespace octad::apps
