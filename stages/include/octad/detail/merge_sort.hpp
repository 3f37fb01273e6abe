// A stable, parallel merge sort. Each pass relocates every element between the range and a spare array, sorted or not,
// so whatever the comparison answers or throws, the elements are all there afterwards.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstddef>
#include <functional>
#include <memory>
#include <octad/detail/out_of_memory.hpp>
#include <octad/detail/whole_passes.hpp>
#include <octad/options.hpp>
#include <span>
#include <utility>
#include <vector>

namespace octad::detail {

/// The serial steps of the sort.
template <class T, class Less>
struct Merging {
  using Run = std::span<T>;

  /// A side that wins this many comparisons in a row is moved without them.
  static constexpr std::ptrdiff_t stride = 16;

  static void relocate(T* from, T* to) {
    std::construct_at(to, std::move(*from));
    std::destroy_at(from);
  }
  static T* relocate(T* from, T* end, T* to) {
    for (; from != end; ++from) relocate(from, to++);
    return to;
  }

  /// The two runs of `width` elements that are merged into the place `at`.
  static std::pair<Run, Run> runs_around(Run all, std::size_t width, std::size_t at) {
    const Run rest = all.subspan(at & ~(2 * width - 1));
    const Run left = rest.first(std::min(width, rest.size()));
    return {left, rest.subspan(left.size(), std::min(width, rest.size() - left.size()))};
  }

  /// How many of the first `count` merged elements come from the left run.
  [[nodiscard]] std::size_t split(Run left, Run right, std::size_t count) const {
    std::size_t low = count - std::min(count, right.size());
    for (std::size_t high = std::min(count, left.size()); low < high;) {
      const std::size_t middle = (low + high) / 2;
      less(right[count - middle - 1], left[middle]) ? high = middle : low = middle + 1;
    }
    return low;
  }

  /// It works from both ends, since the two chains of comparisons overlap, and neither branches on a comparison.
  void merge(Run left, Run right, T* out) const {
    T* a = left.data();
    T* b = right.data();
    T* a_end = a + left.size();
    T* b_end = b + right.size();
    T* out_end = out + left.size() + right.size();
    const auto take_first = [&] {
      const bool from_b = less(*b, *a);
      relocate(from_b ? b : a, out++);
      b += from_b;
      a += !from_b;
    };
    const auto take_last = [&] {
      const bool from_a = less(b_end[-1], a_end[-1]);
      relocate((from_a ? a_end : b_end) - 1, --out_end);
      a_end -= from_a;
      b_end -= !from_a;
    };
    const auto take_stride = [&](T*& side) { out = relocate(side, side + stride, out), side += stride; };
    const auto take_rest = [&] { relocate(b, b_end, relocate(a, a_end, out)); };
    try {
      while (std::min(a_end - a, b_end - b) >= stride) {
        if (!less(*b, a[stride - 1])) {
          take_stride(a);
        } else if (less(b[stride - 1], *a)) {
          take_stride(b);
        } else {
          for (std::ptrdiff_t step = 0; step < stride / 2; ++step) take_first(), take_last();
        }
      }
      while (std::min(a_end - a, b_end - b) >= 2) take_first(), take_last();
      while (a != a_end && b != b_end) take_first();
    } catch (...) {
      take_rest();
      throw;
    }
    take_rest();
  }

  /// Sorts up to four elements as it relocates them, by exchanging the addresses of neighbours.
  [[gnu::always_inline]] void sort_few(Run few, T* out) const {
    std::array<T*, 4> order{};
    for (std::size_t i = 0; i < few.size(); ++i) order[i] = few.data() + i;
    const auto put_in_order = [&](std::size_t i) {
      if (i + 1 >= few.size()) return;
      const std::ptrdiff_t shift = (order[i + 1] - order[i]) * std::ptrdiff_t{less(*order[i + 1], *order[i])};
      order[i] += shift;
      order[i + 1] -= shift;
    };
    const auto move_all = [&] {
      for (std::size_t i = 0; i < few.size(); ++i) relocate(order[i], out + i);
    };
    try {
      put_in_order(0), put_in_order(2), put_in_order(1), put_in_order(0), put_in_order(2), put_in_order(1);
    } catch (...) {
      move_all();
      throw;
    }
    move_all();
  }

  void sort_block(Run block, T* spare) const {
    const std::size_t size = block.size();
    T* from = block.data();
    T* to = spare;
    std::size_t next = 0;  // The pass has dealt with the elements before this one.
    const auto move_back = [&] { from != block.data() ? void(relocate(from, from + size, block.data())) : void(); };
    try {
      while (next + 4 <= size) {
        const std::size_t at = std::exchange(next, next + 4);
        sort_few({from + at, 4}, to + at);
      }
      const std::size_t tail = std::exchange(next, size);
      sort_few(block.subspan(tail), to + tail);
      std::swap(from, to);
      for (std::size_t width = 4; width < size; width *= 2, std::swap(from, to)) {
        for (next = 0; next < size;) {
          const auto [left, right] = runs_around({from, size}, width, next);
          merge(left, right, to + std::exchange(next, next + left.size() + right.size()));
        }
      }
    } catch (...) {
      relocate(from + next, from + size, to + next);
      from = to;
      move_back();
      throw;
    }
    move_back();
  }

  Less& less;
};

template <class T, class Less>
class MergeSort {
 public:
  MergeSort(Runtime& runtime, std::span<T> elements, Less& less, const SortOptions& options)
      : merging_{less},
        elements_(elements),
        block_(block_for(elements.size(), runtime.workers())),
        passes_(runtime, elements.size(), block_, options),
        spare_(elements.size()),
        from_left_(as_library([this] { return std::vector<std::size_t>(passes_.blocks()); })) {}

  void run() {
    std::atomic<bool> sorted = true;
    passes_.run(
        [&](std::size_t first, std::size_t size) {
          if (sorted && !in_order(first, size)) sorted = false;
        },
        skip);
    if (!sorted && !passes_.failed()) sort();
    passes_.rethrow_any_error();
  }

 private:
  using Steps = Merging<T, Less>;

  static constexpr auto skip = [](std::size_t /*first*/, std::size_t /*size*/) {};

  // A block and its spare fit in L2. The passes after the blocks are even in number, so they end where they began.
  static std::size_t block_for(std::size_t count, unsigned workers) {
    const std::size_t wanted = std::min(128 * 1024 / sizeof(T), count / (2 * workers));
    const std::size_t block = std::bit_floor(std::max<std::size_t>(wanted, 1024));
    return std::bit_width((count - 1) / block) % 2 == 0 ? block : block / 2;
  }

  bool in_order(std::size_t first, std::size_t size) {
    const auto block = elements_.first(first + size).subspan(first != 0 ? first - 1 : 0);
    return std::is_sorted(block.begin(), block.end(), std::ref(merging_.less));
  }

  void sort() {
    T* from = elements_.data();
    T* to = spare_.data();
    passes_.run(
        [&](std::size_t first, std::size_t size) {
          merging_.sort_block({from + first, size}, to + first);
        },
        skip);
    for (std::size_t width = block_; width < elements_.size() && plan({from, elements_.size()}, width); width *= 2) {
      merge({from, elements_.size()}, width, to);
      std::swap(from, to);
    }
    if (from != elements_.data()) Steps::relocate(from, from + elements_.size(), elements_.data());
  }

  // Finds how many elements of its left run come before each block of the output. Returns false after an error.
  bool plan(std::span<T> all, std::size_t width) {
    if (passes_.failed()) return false;
    const auto find = [&](std::size_t at, std::size_t /*size*/) {
      const auto [left, right] = Steps::runs_around(all, width, at);
      from_left_[at / block_] = merging_.split(left, right, at % (2 * width));
    };
    passes_.run(find, skip);
    for (std::size_t i = 1; i < from_left_.size(); ++i) {  // Only a comparison that is no order needs this.
      const std::size_t before = from_left_[i - 1];
      if (i * block_ % (2 * width) != 0) from_left_[i] = std::clamp(from_left_[i], before, before + block_);
    }
    return !passes_.failed();
  }

  void merge(std::span<T> all, std::size_t width, T* to) {
    const auto parts_for = [&](std::size_t at, std::size_t size) {
      const auto [left, right] = Steps::runs_around(all, width, at);
      const std::size_t offset = at % (2 * width);
      const std::size_t begin = from_left_[at / block_];
      const std::size_t end = offset + size == left.size() + right.size() ? left.size() : from_left_[at / block_ + 1];
      return std::pair(left.subspan(begin, end - begin), right.subspan(offset - begin, size - (end - begin)));
    };
    passes_.run(
        [&](std::size_t at, std::size_t size) {
          const auto [left, right] = parts_for(at, size);
          merging_.merge(left, right, to + at);
        },
        [&](std::size_t at, std::size_t size) {
          const auto [left, right] = parts_for(at, size);
          merging_.merge(left, {}, to + at);
          merging_.merge({}, right, to + at + left.size());
        });
  }

  Steps merging_;
  std::span<T> elements_;
  std::size_t block_;
  WholePasses passes_;
  RawArray<T> spare_;
  std::vector<std::size_t> from_left_;
};

/// `T` must be nothrow move constructible.
template <class T, class Less>
void merge_sort(Runtime& runtime, std::span<T> elements, Less less, const SortOptions& options) {
  if (elements.size() > 1) MergeSort<T, Less>(runtime, elements, less, options).run();
}

}  // namespace octad::detail
