// The layout of a node, which is a record in a device's arena, and how a job's nodes are found and updated.
#pragma once

#include <algorithm>
#include <bit>
#include <octad/detail/device/program.hpp>
#include <octad/detail/job_traits.hpp>
#include <octad/native.hpp>

namespace octad::detail {

/// Whether kernels may combine the job's values. Values that point at strings are left to the host, which can copy the
/// strings that `combine` returns.
template <class Job>
inline constexpr bool folds_on_device = Has_combine<Job> && !has_strings<ValueOfJob<Job>>;

/// Whether one compare-and-swap can replace a `Value`.
template <class Value>
inline constexpr bool is_atomic_word =
    (sizeof(Value) == 4 || sizeof(Value) == 8) && std::alignment_of_v<Value> == sizeof(Value);

/// Whether one instruction does the job's `combine`. That for a `float` would turn subnormal numbers into zero.
template <class Job, class Value = ValueOfJob<Job>>
inline constexpr bool combines_natively =
    declared_operation<Job> != NativeOperation::none && is_atomic_word<Value> &&
    (std::is_integral_v<Value> || (std::is_same_v<Value, double> && declared_operation<Job> == NativeOperation::sum));

template <class T>
struct IsScalar : std::bool_constant<Scalar<T>> {};

/// Whether the slots of the job's table are the nodes themselves. Such a key's bytes say all about it, and fit a word.
template <class Job, class Key = KeyOfJob<Job>>
inline constexpr bool keys_in_slots = folds_on_device<Job> && all_leaves<Key, IsScalar> && sizeof(Key) <= 8;

template <class Job>
inline constexpr bool key_is_word = Scalar<KeyOfJob<Job>> && is_atomic_word<KeyOfJob<Job>>;

/// A record in the arena. Its strings follow it directly.
template <class Job>
struct Node {
  RecordOf<Job> record;
};

/// The lock guards a value that no atomic can update. A slot starts out locked, until its first value has been written.
template <class Job>
  requires(folds_on_device<Job> && !combines_natively<Job> &&
           (keys_in_slots<Job> ? key_is_word<Job> : !is_atomic_word<ValueOfJob<Job>>))
struct Node<Job> {
  RecordOf<Job> record;
  std::uint32_t lock = 0;
};

template <class Job>
  requires(keys_in_slots<Job> && !key_is_word<Job>)
struct Node<Job> {
  RecordOf<Job> record;
  std::uint32_t lock = 0;
  std::uint64_t key_word = 0;
};

template <class Job>
OCTAD_FN constexpr std::size_t node_bytes(std::size_t string_bytes) {
  constexpr std::size_t step = alignof(Node<Job>) > granule_bytes ? alignof(Node<Job>) : granule_bytes;
  return (sizeof(Node<Job>) + string_bytes + step - 1) / step * step;
}

/// A block's shared memory begins with this many bytes of cursors and counters, and its table follows.
inline constexpr std::size_t shared_header_bytes = 128;
template <class Job>
inline constexpr std::size_t shared_slot_bytes = sizeof(Node<Job>) + sizeof(std::uint32_t);

/// The slots of a block's table. A hashed one leaves room for several blocks on a multiprocessor of any generation. A
/// dense one has a slot for each key, and may take all that a block can have without asking.
template <class Job>
std::size_t shared_slots([[maybe_unused]] const Job& job) {
  if constexpr (Has_key_range<Job>) {
    const std::size_t keys = job.key_range();
    if (folds_on_device<Job> && keys <= (48 * 1024 - shared_header_bytes) / shared_slot_bytes<Job>) return keys;
  }
  return folds_on_device<Job> ? std::bit_floor(16 * 1024 / shared_slot_bytes<Job>) : 0;
}

}  // namespace octad::detail
