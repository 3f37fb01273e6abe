#pragma once

#include <cstddef>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace octad::apps {

/// One `-k` of sort.
struct SortKey {
  static constexpr std::size_t line_end = std::numeric_limits<std::size_t>::max();

  std::size_t first_field = 1;
  std::size_t last_field = line_end;
  bool numeric = false;
  bool reverse = false;
};

/// The order of `LC_ALL=C sort`, as bytes: lines compare as what `encode` makes of them does.
struct LineOrder {
  /// Whether a line is its own encoding.
  [[nodiscard]] bool is_plain() const { return keys.empty() && !numeric && !reverse; }
  void encode(std::string_view line, std::string& bytes) const;

  std::vector<SortKey> keys;
  std::optional<char> separator;
  bool numeric = false;  ///< For the keys with no flag of their own; likewise the next.
  bool reverse = false;
  bool keeps_ties = false;  ///< Otherwise the whole line settles them.
};

}  // namespace octad::apps
