// The tuning constants of `RuntimeMachine`. Work is the number of nodes of the syntax tree that are evaluated.
#pragma once

#include <cstddef>

namespace octad::script::limits {

/// A unit of a compiled loop gets about this much work or more, to repay the cost of scheduling it.
inline constexpr double work_in_unit = 1e5;
/// A long loop is cut into about this many units, which is enough to balance uneven iterations among many workers.
inline constexpr std::size_t units_in_loop = 2048;
inline constexpr std::size_t blocks_per_multiprocessor = 8;

/// A product of fewer multiplications stays on the host, which finishes it before a GPU would have the operands.
inline constexpr double device_product = 1e6;

}  // namespace octad::script::limits
