#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace octad::apps {

class Runner;

/// Something that a rank has learnt from its share of the files.
struct Finding {
  auto operator<=>(const Finding&) const = default;

  std::size_t file = 0;
  std::uint64_t line = 0;
  std::string text{};
};
using Findings = std::vector<Finding>;

/// Those of all ranks, in order and each once. Every rank calls it.
Findings all_gather(Runner& runner, Findings own);

}  // namespace octad::apps
