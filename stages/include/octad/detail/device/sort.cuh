// The kernels of partition, quick-sort and merge-sort. A radix sort partitions the entries by their keys' first digit.
// The rest only orders entries whose digits tie, so from then on the digits need not move.
#pragma once

#include <array>
#include <octad/detail/device/pool.cuh>

namespace octad::detail::simt {

struct Ranked {
  std::uint64_t digit;
  Entry entry;
};

using Tile = std::array<Ranked, block_threads>;

template <class Job>
__device__ bool before(const DeviceArguments& memory, const Ranked& a, const Ranked& b) {
  if (a.digit != b.digit) return a.digit < b.digit;
  return key_less(node_at<Job>(memory, a.entry).record.key, node_at<Job>(memory, b.entry).record.key);
}

inline __device__ Ranked ranked(const DeviceArguments& memory, std::uint32_t place) {
  return {memory.digits[place], memory.entries[place]};
}

template <class Job>
__global__ void __launch_bounds__(block_threads) digits(const __grid_constant__ DeviceArguments memory) {
  for_each_index(0, memory.last, [&](std::uint32_t place) {
    if constexpr (has_digits<KeyOfJob<Job>>) {
      memory.digits[place] = key_digit(node_at<Job>(memory, memory.entries[place]).record.key, 0);
    } else {
      memory.digits[place] = 0;
    }
  });
}

/// A bitonic network in shared memory, in the form whose comparisons all point one way, so a short tile needs no
/// padding.
template <class Job>
__global__ void __launch_bounds__(block_threads) sort_tiles(const __grid_constant__ DeviceArguments memory) {
  Tile& tile = shared<Tile>();
  const std::uint32_t own = threadIdx.x;
  for (std::uint32_t first = blockIdx.x * block_threads; first < memory.last; first += grid_threads()) {
    const std::uint32_t size = memory.last - first;
    const auto order_with = [&](std::uint32_t other) {
      if (own < other && other < size && before<Job>(memory, tile[other], tile[own])) {
        const Ranked larger = tile[own];
        tile[own] = tile[other];
        tile[other] = larger;
      }
      __syncthreads();
    };
    if (own < size) tile[own] = ranked(memory, first + own);
    __syncthreads();
    for (std::uint32_t run = 2; run <= block_threads; run *= 2) {
      order_with(own ^ (run - 1));
      for (std::uint32_t distance = run / 4; distance != 0; distance /= 2) order_with(own ^ distance);
    }
    if (own < size) memory.entries[first + own] = tile[own].entry;
  }
}

/// Merges each two runs of `stride` entries into `next_entries`. A thread finds its share by merge path.
template <class Job>
__global__ void __launch_bounds__(block_threads) merge(const __grid_constant__ DeviceArguments memory) {
  const auto right_wins = [&](std::uint32_t left, std::uint32_t right) {
    return before<Job>(memory, ranked(memory, right), ranked(memory, left));
  };
  for_each_index(0, (memory.last + merge_share - 1) / merge_share, [&](std::uint32_t share) {
    std::uint32_t out = share * merge_share;
    const std::uint32_t first = out - out % (2 * memory.stride);
    const std::uint32_t middle = std::min(first + memory.stride, memory.last);
    const std::uint32_t last = std::min(middle + memory.stride, memory.last);

    std::uint32_t left = out - std::min(out - first, last - middle);
    for (std::uint32_t limit = std::min(out, middle); left < limit;) {
      const std::uint32_t probe = left + (limit - left) / 2;
      right_wins(probe, middle + (out - probe) - 1) ? limit = probe : left = probe + 1;
    }
    std::uint32_t right = middle + (out - left);
    for (const std::uint32_t end = std::min(out + merge_share, last); out < end; ++out) {
      const bool from_right = left == middle || (right < last && right_wins(left, right));
      memory.next_entries[out] = memory.entries[from_right ? right++ : left++];
    }
  });
}

}  // namespace octad::detail::simt
