#pragma once

#include <cstdint>
#include <vector>

#include "formats/csv/matrix.hpp"
#include "jobs/runner/runner.hpp"

namespace octad::apps {

struct Similarity {
  double cosine = 0;
  std::uint32_t first = 0;
  std::uint32_t second = 0;
};

/// The `top` pairs of rows, by cosine descending and then by their numbers.
std::vector<Similarity> most_similar(Runner& runner, Matrix rows, std::uint64_t top);

}  // namespace octad::apps
