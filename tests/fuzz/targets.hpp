// Each target takes any bytes, and ends the process if a parser breaks a promise on them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <octad/source.hpp>
#include <optional>
#include <string>
#include <string_view>

namespace octad::fuzz {

void fuzz_automaton(std::string_view input);
void fuzz_html(std::string_view input);
void fuzz_image(std::string_view input);
void fuzz_input(std::string_view input);
void fuzz_layout(std::string_view input);
void fuzz_log(std::string_view input);
void fuzz_number(std::string_view input);
void fuzz_options(std::string_view input);
void fuzz_query(std::string_view input);
void fuzz_rows(std::string_view input);
void fuzz_script(std::string_view input);
void fuzz_sort_keys(std::string_view input);
void fuzz_trace(std::string_view input);
void fuzz_utf8(std::string_view input);
void fuzz_words(std::string_view input);

[[noreturn]] void broken(const char* promise);

inline void require(bool holds, const char* promise) {
  if (!holds) broken(promise);
}

/// Returns what `parse` returns, or nothing if it throws a `Refusal`. Any other exception is a fault.
template <class Refusal>
auto unless_refused(auto parse) -> std::optional<decltype(parse())> {
  try {
    return parse();
  } catch (const Refusal&) {
    return std::nullopt;
  }
}

/// Removes and returns the first byte, or returns 0 if the input is empty.
inline std::size_t take_byte(std::string_view& input) {
  if (input.empty()) return 0;
  const auto byte = static_cast<unsigned char>(input.front());
  input.remove_prefix(1);
  return byte;
}

/// Removes and returns the text before the first `end`. It removes `end` too.
inline std::string_view take_until(char end, std::string_view& input) {
  const std::string_view taken = input.substr(0, input.find(end));
  input.remove_prefix(std::min(taken.size() + 1, input.size()));
  return taken;
}

/// Returns a reader that hands over at most `step` bytes at a time, as a pipe may.
inline Reader reader_of(std::string_view bytes, std::size_t step = std::string_view::npos) {
  return {"input", [bytes, step](std::span<char> buffer) mutable {
            const std::size_t size = bytes.copy(buffer.data(), std::min(buffer.size(), step));
            bytes.remove_prefix(size);
            return size;
          }};
}

}  // namespace octad::fuzz
