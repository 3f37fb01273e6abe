#pragma once

#include <benchmark/benchmark.h>

#include <cstddef>

namespace octad::microbench {

/// Registers benchmarks of the queue, staging, the hash table, the partition scatter, quick-sort and merge.
void register_parts();

/// Reports bytes and items a second, given the bytes and items of one iteration.
inline void set_rates(benchmark::State& state, std::size_t bytes, std::size_t items) {
  state.SetBytesProcessed(state.iterations() * static_cast<std::int64_t>(bytes));
  state.SetItemsProcessed(state.iterations() * static_cast<std::int64_t>(items));
}

}  // namespace octad::microbench
