// Seeded input for the jobs that run on devices.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "support/setups.hpp"

namespace octad::test {

inline std::vector<std::uint32_t> numbers(Setup& setup, std::size_t most) {
  const std::size_t limit = std::array<std::size_t, 3>{3, 700, 1'000'000}.at(setup.below(3));
  std::vector<std::uint32_t> drawn(setup.input_size(most));
  for (std::uint32_t& number : drawn) number = static_cast<std::uint32_t>(setup.skewed(limit));
  return drawn;
}

/// Draws `size` numbers, of which every second one is the same.
inline std::vector<std::uint32_t> numbers_with_hot_one(Setup& setup, std::size_t size) {
  std::vector<std::uint32_t> drawn(size);
  for (std::uint32_t& number : drawn) number = static_cast<std::uint32_t>(setup.below(2) == 0 ? 6 : setup.below(size));
  return drawn;
}

/// Makes a line for each number. Most are too long to be stored in place, and a few have kilobytes.
inline std::string long_lines(const std::vector<std::uint32_t>& numbers) {
  std::string text;
  for (const std::uint32_t number : numbers)
    text.append(number % 997 == 0 ? 5000 : number % 30, 'p').append(string_for(number)).append("\n");
  return text;
}

inline std::vector<std::string> strings(Setup& setup, std::size_t most, std::size_t fields) {
  std::vector<std::string> drawn(setup.input_size(most));
  for (std::string& text : drawn) {
    for (std::size_t left = 1 + setup.below(fields); left != 0; --left)
      text += string_for(setup.skewed(5000)) + (left > 1 ? "," : "");
    if (setup.below(50) == 0) text.insert(text.begin(), '#');
  }
  return drawn;
}

inline std::vector<std::string_view> views_of(const std::vector<std::string>& texts) {
  return {texts.begin(), texts.end()};
}

/// Makes random text with every kind of line end.
inline std::string lines(Setup& setup, std::size_t most) {
  std::string text;
  for (const std::string& line : strings(setup, most, 3))
    text += line + std::array{"\n", "\r\n", "\n\n", "\r\r\n"}.at(setup.below(4));
  text += std::array{"", "last", "last\r"}.at(setup.below(3));
  return text;
}

}  // namespace octad::test
