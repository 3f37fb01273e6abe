#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace octad::apps {

class Runner;

/// Something that a rank has found in its share of the files, such as a bad row or the cause for a warning.
struct Finding {
  auto operator<=>(const Finding&) const = default;

  std::size_t file = 0;
  std::uint64_t line = 0;
  std::string text{};
};
using Findings = std::vector<Finding>;

/// Returns the findings of all ranks, sorted and without duplicates. Every rank must call it.
Findings all_gather(Runner& runner, Findings own);

}  // namespace octad::apps
