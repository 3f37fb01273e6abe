#pragma once

#include <cstdint>

namespace octad::microbench {

/// The processor's clock rate, measured with a chain of dependent one-cycle instructions.
double cycles_per_second();

/// The rounds of `SyntheticJob::compute` that take `intensity` cycles for each of a record's bytes.
std::uint64_t rounds_for(double intensity);

}  // namespace octad::microbench
