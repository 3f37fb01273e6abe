#include <algorithm>
#include <array>
#include <cstdint>
#include <iostream>
#include <octad/octad.hpp>

// Counts the k-mers of DNA reads, one to a line, and prints how many occur once, twice and so on. A k-mer and its
// reverse complement count as one. Each is packed into an integer as the read goes by, which hashes far faster than a
// string.
struct CountKmers {
  using Key = std::uint64_t;
  using Value = std::uint32_t;
  static constexpr unsigned k = 21;
  static constexpr std::uint8_t no_base = 4;

  // A branch on each base would be mispredicted, so a table gives its two bits.
  static constexpr auto codes = [] {
    std::array<std::uint8_t, 256> all{};
    all.fill(no_base);
    for (std::uint8_t code = 0; const char base : {'A', 'C', 'G', 'T'}) all[static_cast<unsigned char>(base)] = code++;
    return all;
  }();

  static void map(std::string_view read, auto& emit) {
    Key forward = 0;
    Key backward = 0;
    for (unsigned length = 0; const char base : read) {
      const Key code = codes[static_cast<unsigned char>(base)];
      forward = (forward << 2 | code % 4) % (Key{1} << 2 * k);
      backward = backward >> 2 | (3 - code % 4) << 2 * (k - 1);
      length = code == no_base ? 0 : length + 1;
      if (length >= k) emit(std::min(forward, backward), 1);
    }
  }

  static Value combine(Value a, Value b) { return a + b; }
};

int main() {
  octad::Runtime runtime;
  const auto counts = octad::run(runtime, CountKmers{}, octad::file_lines("/dev/stdin"));
  const auto spectrum = octad::map_reduce<std::uint32_t, std::uint64_t>(
      [](const auto& kmer, auto& emit) { emit(kmer.value, 1); }, std::plus<>{});
  for (const auto& [times, kmers] : octad::run(runtime, spectrum, counts, {.sorted = true}))
    std::cout << times << ' ' << kmers << '\n';
}
