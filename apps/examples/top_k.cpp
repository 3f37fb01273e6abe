#include <algorithm>
#include <array>
#include <iostream>
#include <octad/octad.hpp>

// Keeps the three largest numbers for each last digit. With `add`, a pair is folded into its key's three at once.
struct TopThree {
  using Key = std::size_t;
  using Value = std::array<std::size_t, 3>;  // Descending.

  static void map(std::size_t index, auto& emit) {
    const std::size_t number = index * 7919 % 100'000;
    if (number % 10 < 2) emit(number % 10, number);
  }

  static void add(Value& top, std::size_t number) {
    for (std::size_t& kept : top) {
      if (number > kept) std::swap(number, kept);
    }
  }

  static Value combine(Value top, const Value& other) {
    for (const std::size_t number : other) add(top, number);
    return top;
  }
};

int main() {
  octad::Runtime runtime;
  for (const auto& [digit, top] : octad::run(runtime, TopThree{}, octad::indices(100'000), {.sorted = true})) {
    std::cout << digit << ": " << top[0] << ' ' << top[1] << ' ' << top[2] << '\n';
  }
}
