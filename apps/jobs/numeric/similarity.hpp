#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "formats/csv/matrix.hpp"
#include "jobs/runner/runner.hpp"

namespace octad::apps {

struct Similarity {
  double cosine = 0;
  std::uint32_t first = 0;
  std::uint32_t second = 0;
};

/// Passes `take` the `top` pairs of rows, some at a time, by cosine descending and then by their numbers.
void most_similar(Runner& runner, Matrix rows, std::uint64_t top,
                  const std::function<void(std::span<const Similarity>)>& take);

}  // namespace octad::apps
