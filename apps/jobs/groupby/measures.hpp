#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "jobs/groupby/pairs.hpp"
#include "jobs/groupby/query.hpp"

namespace octad::apps {

/// One numeric column of one group, gathered from its pairs. Each aggregate is rounded once, at the end.
class Measures {
 public:
  void clear();
  /// Adds one pair, whose value has this `summary` and `rows`. Pairs must come in the order of their keys.
  void add(const Detail& detail, const Summary& summary, std::uint64_t rows);
  /// Writes an aggregate in up to `max_number_bytes`, and returns its end, which is `out` if there were too few
  /// numbers. Returns null if machine arithmetic is not enough.
  char* write_quickly(char* out, Function function) const;
  /// Appends an aggregate for which `write_quickly` returned null, using big integers.
  void append_slowly(std::string& text, Function function) const;

  struct Part {
    std::uint16_t scale = 0;
    Summary numbers{};
    __int128_t low_squares = 0;
    __int128_t high_squares = 0;
  };

 private:
  Part& part(std::uint16_t scale);
  [[nodiscard]] bool is_whole() const;

  std::vector<Part> parts_;
  std::uint64_t count_ = 0;
  std::uint64_t values_seen_ = 0;
  std::array<Number, 2> middles_{};
};

}  // namespace octad::apps
