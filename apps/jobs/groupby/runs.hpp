// Sorted runs of a group's numbers, and the median of many such runs.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <octad/runtime.hpp>
#include <optional>
#include <random>
#include <span>
#include <string_view>
#include <tuple>

#include "formats/csv/number.hpp"
#include "jobs/groupby/pairs.hpp"

namespace octad::apps {

/// A run in a job's result: its lane's place in the pair, the rows that it stands for, and the bytes of their units.
using RunValue = std::tuple<std::uint32_t, std::uint32_t, std::string_view>;

class RunMaker {
 public:
  /// `local_store` is that of the job's options.
  RunMaker(Runtime& runtime, std::size_t local_store);

  /// Cuts the first `lanes` lanes of rows that have `width` into runs. Missing values give empty runs.
  void for_each_run(std::span<const std::int64_t> rows, std::size_t width, std::size_t lanes, const Tag& tag,
                    const std::function<void(const RunValue&)>& visit) const;

 private:
  Runtime* runtime_;
  std::size_t most_rows_;
};

/// Numbers of one scale, in ascending order.
struct Run {
  [[nodiscard]] std::size_t size() const { return bytes.size() / sizeof(std::int64_t); }
  [[nodiscard]] Number operator[](std::size_t index) const {
    Number number{.scale = scale};
    std::memcpy(&number.units, bytes.data() + index * sizeof number.units, sizeof number.units);
    return number;
  }

  std::uint16_t scale;
  std::string_view bytes;
};

/// Finds the two middle numbers of some runs by quickselect. The runs may be on disk, so it keeps none, and asks to be
/// shown all of them again for each pivot. One run takes one pass.
class Median {
 public:
  void add(const Run& run);
  /// Returns whether the middles have been found.
  bool end_pass();
  [[nodiscard]] const std::array<Number, 2>& middles() const { return middles_; }

 private:
  /// The numbers on one side of the pivot that may still be the middle, and one of them to be the next pivot.
  struct Side {
    void add(const Run& run, std::size_t first, std::size_t last, std::minstd_rand& random);

    std::uint64_t count = 0;
    Number pivot{};
  };

  struct Pass {
    std::uint64_t all = 0;
    std::uint64_t below = 0;
    std::uint64_t at_most = 0;
    std::optional<Number> next{};  ///< The least number above the pivot.
    Side left{};
    Side right{};
  };

  std::optional<Number> low_;  // The lower middle lies strictly between these two.
  std::optional<Number> high_;
  std::optional<Number> pivot_;
  Pass pass_;
  bool found_ = false;
  std::array<Number, 2> middles_{};
  std::minstd_rand random_;
};

}  // namespace octad::apps
