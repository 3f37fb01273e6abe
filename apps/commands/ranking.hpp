#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <octad/result.hpp>
#include <string_view>

#include "cli/options.hpp"
#include "io/output_file.hpp"
#include "jobs/runner/runner.hpp"

namespace octad::apps {

using Counts = Result<std::string_view, std::uint64_t>;

/// Prints "key<TAB>count", by count descending and then by bytes. A count of 0 is left out.
class Ranking {
 public:
  Option top_option();
  void print(Runner& runner, OutputFile& output, Counts counts) const;
  /// This overload also prints a second count, after the one that ranks.
  void print(Runner& runner, OutputFile& output, Result<std::string_view, std::array<std::uint64_t, 2>> counts) const;

 private:
  std::uint64_t top_ = std::numeric_limits<std::uint64_t>::max();
};

}  // namespace octad::apps
