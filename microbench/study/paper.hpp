#pragma once

#include <vector>

#include "study/study.hpp"

namespace octad::microbench {

/// The experiments of section 4.2 of the Cell paper, both in the default mode and in strict emulation, and a map of
/// hash against sort. `base` gives the input size, the workers, the local store and the grouping.
std::vector<Study> paper_studies(const Workload& base, unsigned cores);

}  // namespace octad::microbench
