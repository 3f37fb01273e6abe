#include "kit/inputs.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <octad/detail/bytes.hpp>
#include <ostream>

#include "support/arithmetic.hpp"

namespace octad::microbench::kit {
namespace {

std::uint64_t rank_of(const Input& input, std::uint64_t row) {
  const std::uint64_t random = detail::hash_word(row, 1);
  if (!input.zipf) return random % input.keys;
  return static_cast<std::uint64_t>(std::pow(input.keys, std::ldexp(static_cast<double>(random), -64)));
}

void append_row(const Input& input, std::uint64_t row, std::string& text) {
  constexpr std::uint64_t words_in_line = 12;
  const std::uint64_t key = detail::hash_word(rank_of(input, row), 2);
  const std::uint64_t value = detail::hash_word(row, 3);
  const auto out = std::back_inserter(text);
  if (input.form == Input::Form::records) {
    const std::array record{key, value % 1000};
    text.append(reinterpret_cast<const char*>(record.data()), sizeof record);
  } else if (input.form == Input::Form::words) {
    for (std::uint64_t letters = key / 9, left = 2 + key % 9; left != 0; --left, letters /= 26)
      text += static_cast<char>('a' + letters % 26);
    text += (row + 1) % words_in_line == 0 || row + 1 == input.size ? '\n' : ' ';
  } else if (input.form == Input::Form::urls) {
    fmt::format_to(out, "/shop/{}/item-{}\n", key % 97, key / 100'000'000);
  } else {
    fmt::format_to(out, "id{},{}.{:02},{}\n", key % 10'000'000'000, value % 80, (value >> 8) % 100,
                   (value >> 24) % 10'000);
  }
}

}  // namespace

void write(const Input& input, std::ostream& file) {
  std::string text = input.form == Input::Form::table ? "k,x,n\n" : "";
  for (std::uint64_t row = 0; row < input.size; ++row) {
    append_row(input, row, text);
    if (text.size() < detail::MiB) continue;
    file << text;
    text.clear();
  }
  file << text << std::flush;
}

}  // namespace octad::microbench::kit
