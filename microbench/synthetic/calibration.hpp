#pragma once

#include <cstdint>

namespace octad::microbench {

/// The clock rate, as a chain of one-cycle instructions shows it.
double cycles_per_second();

/// The rounds of `SyntheticJob::compute` that take `intensity` cycles for each of a record's bytes.
std::uint64_t rounds_for(double intensity);

}  // namespace octad::microbench
