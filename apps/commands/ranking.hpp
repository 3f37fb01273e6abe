#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <octad/result.hpp>
#include <string_view>

#include "cli/options.hpp"

namespace octad::apps {

class Session;

using Counts = Result<std::string_view, std::uint64_t>;

/// Prints "key<TAB>count", by count descending and then by bytes. A count of 0 is left out.
class Ranking {
 public:
  Option top_option();
  void print(Session& session, Counts counts) const;
  /// With a second count after the one that ranks.
  void print(Session& session, Result<std::string_view, std::array<std::uint64_t, 2>> counts) const;

 private:
  std::uint64_t top_ = std::numeric_limits<std::uint64_t>::max();
};

}  // namespace octad::apps
