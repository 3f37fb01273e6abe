#pragma once

#include <cstdint>
#include <simulator.hpp>

namespace simulator {

inline constexpr unsigned max_block_threads = 1024;
inline constexpr std::size_t max_shared_bytes = std::size_t{48} * 1024;

/// Runs one block, with a fiber for each thread, in an order that `seed` decides. Returns false if a thread ended while
/// others waited for it, at a barrier or in its warp. Only one block runs at a time in the whole process.
bool run_block(const Launch& launch, unsigned block, std::uint64_t seed, Plant plant);

}  // namespace simulator
