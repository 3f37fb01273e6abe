// The layout of a node, which is a record in a device's arena.
#pragma once

#include <algorithm>
#include <bit>
#include <octad/detail/device/program.hpp>
#include <octad/detail/job_traits.hpp>

namespace octad::detail {

/// Whether kernels may combine the job's values. Values that point at strings are left to the host, which can copy the
/// strings that `combine` returns.
template <class Job>
inline constexpr bool folds_on_device = Has_combine<Job> && !has_strings<ValueOfJob<Job>>;

/// Whether one compare-and-swap can replace a `Value`.
template <class Value>
inline constexpr bool is_atomic_word =
    (sizeof(Value) == 4 || sizeof(Value) == 8) && std::alignment_of_v<Value> == sizeof(Value);

/// A record in the arena. Its strings follow it directly.
template <class Job>
struct Node {
  RecordOf<Job> record;
};

template <class Job>
  requires(folds_on_device<Job> && !is_atomic_word<ValueOfJob<Job>>)
struct Node<Job> {
  RecordOf<Job> record;
  std::uint32_t lock = 0;
};

template <class Job>
OCTAD_FN constexpr std::size_t node_bytes(std::size_t string_bytes) {
  constexpr std::size_t step = alignof(Node<Job>) > granule_bytes ? alignof(Node<Job>) : granule_bytes;
  return (sizeof(Node<Job>) + string_bytes + step - 1) / step * step;
}

/// The size of a block's table in shared memory. It leaves room for several blocks on a multiprocessor of any
/// generation.
inline constexpr std::size_t shared_table_bytes = std::size_t{16} * 1024;

template <class Job>
inline constexpr std::size_t shared_slots =
    folds_on_device<Job> ? std::bit_floor(shared_table_bytes / (sizeof(Node<Job>) + sizeof(std::uint32_t))) : 0;

}  // namespace octad::detail
