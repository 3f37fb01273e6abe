#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace octad::apps {

enum class Function { count, sum, mean, min, max, stddev, median, distinct };
inline constexpr std::array<std::string_view, 8> function_names{"count", "sum",    "mean",   "min",
                                                                "max",   "stddev", "median", "distinct"};

/// What `groupby` was asked for. Columns are numbered by their place in `names`.
struct Query {
  struct Aggregate {
    Function function;
    std::size_t measure;  ///< An index into `numeric`, or into `counted` for `distinct`.
    std::string heading;
  };

  struct Measure {
    std::size_t column;
    bool needs_extremes = false;
    bool needs_squares = false;
    bool needs_values = false;
  };

  /// An integer that each row gives for a measure.
  struct Lane {
    enum class Kind { units, low_squares, high_squares };

    std::size_t measure;
    Kind kind;
  };

  // Both of these throw `std::invalid_argument` if the query has too many columns. `count` ignores the name.
  void add_key(const std::string& name);
  void add_aggregate(Function function, const std::string& name);

  /// Whether any aggregate needs all of a group's numbers. Their squares can then wait until the end.
  [[nodiscard]] bool keeps_values() const;
  [[nodiscard]] bool needs_extremes() const;
  [[nodiscard]] std::vector<Lane> lanes() const;
  /// The pairs of `width` lanes that each row's numbers take. The first also counts the row.
  [[nodiscard]] std::size_t number_parts(std::size_t width) const;

  std::vector<std::string> names;
  std::vector<std::size_t> keys;
  std::vector<Aggregate> aggregates;
  std::vector<Measure> numeric;
  std::vector<Measure> counted;
};

}  // namespace octad::apps
