#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace octad::apps {

/// A range of fields to sort by, and how to compare it.
struct SortKey {
  static constexpr std::size_t line_end = std::numeric_limits<std::size_t>::max();

  std::size_t first_field = 1;
  std::size_t last_field = line_end;
  bool numeric = false;
  bool reverse = false;
};

/// The order of `LC_ALL=C sort`. `encode` turns a line into bytes, which compare as the lines should.
struct LineOrder {
  /// Whether a line is its own encoding.
  [[nodiscard]] bool is_plain() const { return keys.empty() && !numeric && !reverse; }
  /// Returns false as soon as the bytes number more than `most`.
  bool encode(std::string_view line, std::string& bytes, std::size_t most = SIZE_MAX) const;

  std::vector<SortKey> keys;
  std::optional<char> separator;
  /// `numeric` and `reverse` apply to the keys that have no flag of their own.
  bool numeric = false;
  bool reverse = false;
  bool keeps_ties = false;  ///< If false, the whole line settles a tie between keys.
};

}  // namespace octad::apps
