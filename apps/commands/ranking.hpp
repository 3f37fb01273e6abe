#pragma once

#include <cstdint>
#include <limits>
#include <octad/result.hpp>
#include <string_view>

#include "cli/options.hpp"

namespace octad::apps {

class Session;

using Counts = Result<std::string_view, std::uint64_t>;

/// Prints "key<TAB>count", by count descending and then by bytes.
class Ranking {
 public:
  Option top_option();
  void print(Session& session, Counts counts) const;

 private:
  std::uint64_t top_ = std::numeric_limits<std::uint64_t>::max();
};

}  // namespace octad::apps
