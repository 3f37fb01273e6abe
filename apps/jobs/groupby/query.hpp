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
    [[nodiscard]] bool needs_details() const { return needs_squares || needs_values; }

    std::size_t column;
    bool needs_squares = false;
    bool needs_values = false;
  };

  // Both of these throw `std::invalid_argument` if the query has too many columns. `count` ignores the name.
  void add_key(const std::string& name);
  void add_aggregate(Function function, const std::string& name);

  /// The names of the columns that are not read as numbers.
  [[nodiscard]] std::vector<std::string> only_text() const;

  std::vector<std::string> names;
  std::vector<std::size_t> keys;
  std::vector<Aggregate> aggregates;
  std::vector<Measure> numeric;
  std::vector<Measure> counted;
};

}  // namespace octad::apps
