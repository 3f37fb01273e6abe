// Folding a value into a node that other threads fold into too. Here and in the tables, `first()` gives the value by
// itself, and `update(total)` folds it in.
#pragma once

#include <array>
#include <cstring>
#include <limits>
#include <octad/detail/device/node.hpp>
#include <octad/detail/device/warp.cuh>
#include <octad/detail/emitter.hpp>

namespace octad::detail::simt {

/// The value that a native `combine` leaves any other unchanged with.
template <class Job, class Value = ValueOfJob<Job>>
__device__ Value identity() {
  if constexpr (declared_operation<Job> == NativeOperation::minimum) return std::numeric_limits<Value>::max();
  if constexpr (declared_operation<Job> == NativeOperation::maximum) return std::numeric_limits<Value>::lowest();
  return static_cast<Value>(-0.0);
}

template <cuda::thread_scope scope, class Job>
__device__ void update_natively(Node<Job>& node, ValueOfJob<Job> value) {
  const auto total = atomic<scope>(node.record.value);
  if constexpr (declared_operation<Job> == NativeOperation::sum) {
    total.fetch_add(value, memory_order_relaxed);
  } else if constexpr (declared_operation<Job> == NativeOperation::minimum) {
    total.fetch_min(value, memory_order_relaxed);
  } else {
    total.fetch_max(value, memory_order_relaxed);
  }
}

template <cuda::thread_scope scope, class Job>
__device__ void update_alone(Node<Job>& node, auto update) {
  using Value = ValueOfJob<Job>;
  SpinBackoff back_off;
  if constexpr (is_atomic_word<Value>) {
    if constexpr (keys_in_slots<Job> && scope == in_device) {
      while (atomic<scope>(node.lock).load(memory_order_acquire) != 0) back_off();
    }
    using Word = std::conditional_t<sizeof(Value) == 4, std::uint32_t, std::uint64_t>;
    const auto word = atomic<scope>(reinterpret_cast<Word&>(node.record.value));
    const auto updated = [&](Word bits) {
      alignas(Value) std::array<std::byte, sizeof(Value)> value;
      std::memcpy(value.data(), &bits, sizeof bits);
      update(*reinterpret_cast<Value*>(value.data()));
      std::memcpy(&bits, value.data(), sizeof bits);
      return bits;
    };
    for (;; back_off()) {
      Word seen = word.load(memory_order_relaxed);
      if (word.compare_exchange_strong(seen, updated(seen), memory_order_relaxed)) return;
    }
  } else {
    // The update is inside the loop. After it, the warp would gather again, and the holder wait for those who want the
    // lock.
    const auto lock = atomic<scope>(node.lock);
    for (bool done = false; !done;) {
      done = lock.load(memory_order_relaxed) == 0 && lock.exchange(1, memory_order_acquire) == 0;
      if (done) update(node.record.value);
      done ? lock.store(0, memory_order_release) : back_off();
    }
  }
}

/// Without a native instruction, the threads of a warp that want the same node first fold their values.
template <cuda::thread_scope scope, class Job>
__device__ void update_value([[maybe_unused]] const Job& job, Node<Job>& node, auto first,
                             [[maybe_unused]] auto update) {
  using Value = ValueOfJob<Job>;
  if constexpr (combines_natively<Job>) {
    update_natively<scope>(node, first());
  } else {
    const Lanes peers = Lanes(__activemask()).with_same(&node);
    if (peers.size() == 1) return update_alone<scope>(node, update);
    Value sum = first();
    peers.fold(sum, [&](Value& total, const Value& other) { combine_into(job, total, other); });
    if (peers.rank() == 0) update_alone<scope>(node, [&](Value& total) { combine_into(job, total, sum); });
  }
}

}  // namespace octad::detail::simt
