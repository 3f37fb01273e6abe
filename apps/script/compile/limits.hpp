// The loop compiler's limits and tuning constants. Work is the number of nodes of the syntax tree that are evaluated.
// No choice depends on the clock, the cache or the workers, since compiled code may round unlike the interpreter.
#pragma once

#include <cstddef>

namespace octad::script::limits {

/// A loop is hot once it has this much work. The interpreter would need only a fraction of a compiler's 0.1 s for it,
/// but the compiled loop is cached, and serves later runs too.
inline constexpr double work_to_compile = 1e6;
/// A hot loop also needs this much work for each node of its body, since a node takes a few milliseconds to compile.
inline constexpr double work_to_compile_node = 2e4;
/// A run with less work than this is interpreted, since planning and launching a compiled loop costs about as much.
inline constexpr double work_to_launch = 5e3;
/// A body of more nodes is only lightly optimised. Full optimisation takes 2 s at this length, and 40 s at eight times
/// this length.
inline constexpr std::size_t optimised_nodes = 200;
/// A body of more nodes is interpreted. Even light optimisation would keep the compiler busy for over 10 s.
inline constexpr std::size_t compiled_nodes = 3000;

/// A worker runs this many iterations as one SIMD loop. They fill many vectors, yet their accumulators stay in L1.
inline constexpr std::size_t host_lanes = 128;
/// The threads in each block of a device's grid, as in the Matcloud paper.
inline constexpr unsigned block_threads = 256;

}  // namespace octad::script::limits
