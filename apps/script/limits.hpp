// The language's limits and tuning constants. Work is counted in nodes of the syntax tree that are evaluated. No choice
// depends on the clock, the cache or the workers, since compiled code may round otherwise than the evaluator.
#pragma once

#include <cstddef>

namespace octad::script::limits {

/// Of brackets, prefix operators and blocks.
inline constexpr int nesting = 200;
/// Of an expression's tree, to which each operator of a chain adds. Every pass recurses so deep.
inline constexpr int expression_height = 1000;
/// Of a width or precision in a format.
inline constexpr int field_width = 1'000'000;
/// Beyond it, a double cannot tell neighbouring whole numbers apart.
inline constexpr double exact_whole = 0x1p53;

/// A matrix of this size gets huge pages of its own, which the system clears on the worker that first touches them.
inline constexpr std::size_t mapped_bytes = std::size_t{2} << 20;

/// The evaluator does this much in a fraction of a compiler's 0.1 s, but the compiled loop serves later runs too.
inline constexpr double work_to_compile = 1e6;
/// The compiler's time also grows with the body, by a few milliseconds a node.
inline constexpr double work_to_compile_node = 2e4;
/// Planning and starting a compiled loop costs about as much.
inline constexpr double work_to_launch = 5e3;
/// Optimising takes time that grows faster than a body: 2 s at this length, and 40 s at eight times it.
inline constexpr std::size_t optimised_nodes = 200;
/// Even with little optimising, a longer body would keep the compiler busy for over 10 s.
inline constexpr std::size_t compiled_nodes = 3000;
/// So that an iteration's number and a check's fit one double.
inline constexpr double iterations = 0x1p38;

/// A worker's unit is worth its overhead from this much on.
inline constexpr double work_in_unit = 1e5;
/// Enough to balance uneven iterations among many workers.
inline constexpr std::size_t units_in_loop = 2048;
/// Iterations that a worker takes side by side: many vectors, whose running totals stay in the first cache.
inline constexpr std::size_t host_lanes = 128;
inline constexpr std::size_t block_threads = 256;  // As in the paper.
inline constexpr std::size_t blocks_per_multiprocessor = 8;

/// The side of the part of a product that one worker asks of BLAS. Packing its operands then takes a few percent.
inline constexpr std::size_t product_tile = 512;
/// A product of fewer multiplications is done before a GPU has its operands.
inline constexpr double device_product = 1e6;

/// A plot of more points keeps the extremes of each of so many stretches.
inline constexpr std::size_t plot_stretches = 2000;

}  // namespace octad::script::limits
