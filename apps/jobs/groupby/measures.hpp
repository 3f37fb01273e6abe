#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "jobs/groupby/pairs.hpp"
#include "jobs/groupby/query.hpp"
#include "jobs/groupby/runs.hpp"

namespace octad::apps {

/// One numeric column of one group, gathered from its pairs. Each aggregate is rounded once, at the end.
class Measures {
 public:
  void clear();
  void add(Query::Lane::Kind kind, std::uint16_t scale, std::uint64_t count, const Summary& summary);
  void add(const Run& run, bool with_squares);
  void set_middles(const std::array<Number, 2>& middles) { middles_ = middles; }
  /// Writes an aggregate in up to `max_number_bytes`, and returns its end, which is `out` if there were too few
  /// numbers. Returns null if machine arithmetic is not enough.
  char* write_quickly(char* out, Function function) const;
  /// Appends an aggregate for which `write_quickly` returned null, using big integers.
  void append_slowly(std::string& text, Function function) const;

  struct Part {
    std::uint16_t scale = 0;
    std::uint64_t count = 0;
    Summary numbers{};
    __int128_t low_squares = 0;
    __int128_t high_squares = 0;
  };

 private:
  Part& part(std::uint16_t scale);

  std::vector<Part> parts_;
  std::uint64_t count_ = 0;
  std::array<Number, 2> middles_{};
};

}  // namespace octad::apps
