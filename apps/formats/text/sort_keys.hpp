#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/text/collations.hpp"

namespace octad::apps {

/// A part of a line to sort by, and how to compare it.
struct SortKey {
  static constexpr std::size_t line_end = std::numeric_limits<std::size_t>::max();

  /// A place in a line. Both numbers count from 1.
  struct Position {
    std::size_t field = 1;
    std::size_t character = 0;  ///< 0 stands for the field's start where a key starts, and for its end where it ends.
    bool skips_blanks = false;  ///< Whether the characters count from the field's first that is no blank.
  };

  /// Sets the flag that `sort` has this letter for, one of "fghnrV". Throws `std::invalid_argument` for a second
  /// collation.
  void set_flag(char letter);
  /// Whether it has a flag other than `reverse`.
  [[nodiscard]] bool is_special() const {
    return collation != Collation::bytes || folds_case || first.skips_blanks || last.skips_blanks;
  }

  Position first{};
  Position last{.field = line_end};
  Collation collation = Collation::bytes;
  bool folds_case = false;
  bool reverse = false;
};

/// The order of `LC_ALL=C sort`. `encode` turns a line into bytes, which compare as the lines should.
struct LineOrder {
  /// Whether a line is its own encoding.
  [[nodiscard]] bool is_plain() const { return keys.empty() && !whole_line.is_special() && !whole_line.reverse; }
  /// Returns false as soon as the bytes number more than `most`.
  bool encode(std::string_view line, std::string& bytes, std::size_t most = SIZE_MAX) const;

  std::vector<SortKey> keys{};
  std::optional<char> separator{};
  SortKey whole_line{};     ///< The key if there is no other. Its flags apply to the keys that have none of their own.
  bool keeps_ties = false;  ///< If false, the whole line's bytes settle a tie between keys.
};

}  // namespace octad::apps
