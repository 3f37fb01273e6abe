#include "timing/bandwidth.hpp"

#include <algorithm>
#include <cstring>
#include <memory>
#include <octad/loops.hpp>
#include <octad/runtime.hpp>

#include "os/cgroup.hpp"
#include "timing/stopwatch.hpp"

namespace octad::microbench {

double measure_bandwidth() {
  constexpr std::size_t piece = std::size_t{1} << 20;
  constexpr std::size_t pieces_per_worker = 128;
  Runtime runtime;
  const std::size_t pieces =
      std::min(pieces_per_worker * runtime.workers(), detail::available_memory() / 8 / piece + 1);
  // Left untouched, so that each page is on the node of the worker that copies it.
  const auto memory = std::make_unique_for_overwrite<char[]>(2 * pieces * piece);  // NOLINT(*-c-arrays)
  const auto each_piece = [&](auto action) {
    parallel_for(runtime, pieces, [&](std::size_t i) { action(memory.get() + 2 * i * piece); }, {.grain = 1});
  };
  each_piece([](char* both) { std::memset(both, 1, 2 * piece); });
  const double seconds =
      least_seconds(5, [&] { each_piece([](char* from) { std::memcpy(from + piece, from, piece); }); });
  return static_cast<double>(2 * pieces * piece) / seconds;
}

}  // namespace octad::microbench
