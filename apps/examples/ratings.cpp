#include <iostream>
#include <octad/octad.hpp>

// The histogram of movie ratings from the Melia paper. A line is "movie:user_rating,user_rating,...".
struct Ratings {
  using Key = int;
  using Value = std::uint64_t;

  static void map(std::string_view line, auto& emit) {
    for (std::size_t at = 1; at < line.size(); ++at) {
      if (line[at - 1] == '_') emit(line[at] - '0', 1);
    }
  }

  static Value combine(Value a, Value b) { return a + b; }

  // The keys are small integers, so an array replaces the hash table. A rating above 5 is an error.
  static std::size_t key_range() { return 6; }
};

int main() try {
  octad::Runtime runtime;
  for (const auto& [stars, count] : octad::run(runtime, Ratings{}, octad::file_lines("/dev/stdin"), {.sorted = true})) {
    std::cout << stars << ' ' << count << '\n';
  }
} catch (const octad::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
