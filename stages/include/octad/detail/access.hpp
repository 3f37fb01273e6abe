// The loops that turn an input range into items for `map`. Each looks at the job's stop flag now and then. They and
// their lambdas are inlined by force, since g++ otherwise keeps the emitter in memory instead of in registers.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <iterator>
#include <octad/detail/bytes.hpp>
#include <octad/detail/feed_spec.hpp>
#include <octad/lines.hpp>
#include <octad/source.hpp>
#include <span>

namespace octad::detail {

[[gnu::always_inline]] inline void count_while_running(std::size_t count, const std::atomic<bool>& stopped,
                                                       auto visit) {
  constexpr std::size_t between_checks = 256;
  for (std::size_t i = 0; i < count && !stopped.load(std::memory_order_relaxed);) {
    for (const std::size_t end = std::min(count, i + between_checks); i < end; ++i) visit(i);
  }
}

inline std::string_view text_of(const InputRange& range) {
  return {reinterpret_cast<const char*>(range.data), range.count};
}

struct IndexAccess {
  using Item = std::size_t;
  [[gnu::always_inline]] static void for_each(const InputRange& range, const std::atomic<bool>& stopped, auto map) {
    count_while_running(
        range.count, stopped,
        [&, first = range.first ](std::size_t i) __attribute__((always_inline)) { map(first + i); });
  }
};

template <class T>
struct ElementAccess {
  using Item = T;
  [[gnu::always_inline]] static void for_each(const InputRange& range, const std::atomic<bool>& stopped, auto map) {
    const auto* const elements = reinterpret_cast<const T*>(range.data);
    count_while_running(
        range.count, stopped, [&](std::size_t i) __attribute__((always_inline)) {
          // This prefetch is the other half of the double buffer: the next batch's input arrives while this batch is
          // flushed.
          if constexpr (sizeof(T) >= 8) prefetch(elements + i, 4096);
          map(elements[i]);
        });
  }
};

/// The elements of a range that is not contiguous. An input range's `data` points at the whole range's first iterator.
template <class Iterator>
struct IteratorAccess {
  using Item = std::iter_value_t<Iterator>;
  [[gnu::always_inline]] static void for_each(const InputRange& range, const std::atomic<bool>& stopped, auto map) {
    Iterator next =
        *reinterpret_cast<const Iterator*>(range.data) + static_cast<std::iter_difference_t<Iterator>>(range.first);
    count_while_running(
        range.count, stopped, [&](std::size_t /*index*/) __attribute__((always_inline)) {
          map(*next);
          ++next;
        });
  }
};

template <class T>
struct BlockAccess {
  using Item = std::span<const T>;
  [[gnu::always_inline]] static void for_each(const InputRange& range, const std::atomic<bool>& stopped, auto map) {
    for (Item rest(reinterpret_cast<const T*>(range.data), range.count);
         !rest.empty() && !stopped.load(std::memory_order_relaxed);) {
      const Item block = rest.first(std::min(rest.size(), range.elements_per_item));
      map(block);
      rest = rest.subspan(block.size());
    }
  }
};

struct LineAccess {
  using Item = std::string_view;
  [[gnu::always_inline]] static void for_each(const InputRange& range, const std::atomic<bool>& stopped, auto map) {
    for_each_line_while(text_of(range), map, [&] { return !stopped.load(std::memory_order_relaxed); });
  }
};

struct ChunkAccess {
  using Item = Chunk;
  [[gnu::always_inline]] static void for_each(const InputRange& range, const std::atomic<bool>& /*stopped*/, auto map) {
    map(Chunk{text_of(range), range.source, range.first, range.line});
  }
};

}  // namespace octad::detail
