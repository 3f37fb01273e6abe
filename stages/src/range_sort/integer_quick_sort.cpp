#include "range_sort/integer_quick_sort.hpp"

#include <algorithm>
#include <cstring>
#include <octad/loops.hpp>
#include <vector>

#include "algorithms/sampling.hpp"
#include "range_sort/tuning.hpp"
#include "scheduler/checkpoint.hpp"
#include "scheduler/grain.hpp"
#include "scheduler/tuning.hpp"

namespace octad::detail {
namespace {

class IntegerQuickSort {
 public:
  IntegerQuickSort(Runtime& runtime, const Integers& integers, std::size_t part_size, const SortOptions& options)
      : runtime_(runtime), integers_(integers), part_size_(part_size), options_(options) {}

  void sort(IndexRange range) const {
    const std::size_t leaf_size = std::min(part_size_ + part_size_ / 2, tuning::max_vector_sort_items);
    if (range.last - range.first <= leaf_size) return integers_.sort(range.first, range.last);
    const std::int64_t pivot = pivot_of(range);
    const std::size_t middle = split(range, pivot);
    if (middle == range.first) {  // Nearly all the integers equal the least.
      if (!all_equal(range)) sort({split(range, pivot + 1), range.last});
      return;
    }
    in_parallel(2, [&](std::size_t half) {
      sort(half == 0 ? IndexRange{range.first, middle} : IndexRange{middle, range.last});
    });
  }

 private:
  void in_parallel(std::size_t units, auto body) const {
    run_loop(
        runtime_, units, [&](std::size_t index, std::size_t) { body(index); }, {1, options_.priority},
        options_.max_workers);
  }

  // The pivot is the median of a sample or, where that key is frequent, whichever end of its equals is nearer the
  // middle.
  [[nodiscard]] std::int64_t pivot_of(IndexRange range) const {
    std::vector<std::int64_t> sample(std::min(range.last - range.first, tuning::pivot_sample));
    for (std::size_t i = 0; i < sample.size(); ++i) {
      sample[i] = integers_.rank(range.first + sample_position(range.last - range.first, sample.size(), i));
    }
    std::ranges::sort(sample);
    const auto equals = std::ranges::equal_range(sample, sample[sample.size() / 2]);
    return sample.end() - equals.end() > equals.begin() - sample.begin() ? *equals.end() : equals.front();
  }

  [[nodiscard]] bool all_equal(IndexRange range) const {
    for (std::size_t first = range.first; first + 1 < range.last; first += tuning::max_unit_items) {
      checkpoint();
      const std::size_t last = std::min(first + tuning::max_unit_items, range.last - 1);
      const std::span bytes(integers_.at(first), integers_.at(last));
      if (std::memcmp(bytes.data(), integers_.at(first + 1), bytes.size()) != 0) return false;
    }
    return true;
  }

  // Each stripe is split by itself. Then what lies on the wrong side of the middle is swapped, a piece for a piece.
  [[nodiscard]] std::size_t split(IndexRange range, std::int64_t pivot) const {
    const std::size_t count = range.last - range.first;
    const std::size_t stripes = divide_up(count, part_size_ * tuning::units_per_worker + part_size_);
    const auto start = [&](std::size_t stripe) { return range.first + share_start(count, stripes, stripe); };
    std::vector<std::size_t> cuts(stripes);
    in_parallel(stripes, [&](std::size_t i) { cuts[i] = integers_.split(start(i), start(i + 1), pivot); });

    std::size_t middle = range.first;
    for (std::size_t i = 0; i < stripes; ++i) middle += cuts[i] - start(i);
    std::vector<IndexRange> too_early;
    std::vector<IndexRange> too_late;
    for (std::size_t i = 0; i < stripes; ++i) {
      if (cuts[i] < std::min(start(i + 1), middle)) too_early.push_back({cuts[i], std::min(start(i + 1), middle)});
      if (std::max(start(i), middle) < cuts[i]) too_late.push_back({std::max(start(i), middle), cuts[i]});
    }
    swap_all(std::move(too_early), std::move(too_late));
    return middle;
  }

  void swap_all(std::vector<IndexRange> these, std::vector<IndexRange> those) const {
    std::vector<std::pair<IndexRange, std::size_t>> swaps;
    for (auto a = these.begin(), b = those.begin(); a != these.end();) {
      const std::size_t count =
          std::min({a->last - a->first, b->last - b->first, part_size_ / 2 + 1, tuning::max_vector_sort_items});
      swaps.push_back({{a->first, a->first + count}, b->first});
      a->first += count;
      b->first += count;
      if (a->first == a->last) ++a;
      if (b->first == b->last) ++b;
    }
    in_parallel(swaps.size(), [&](std::size_t i) {
      const auto& [piece, other] = swaps[i];
      std::swap_ranges(integers_.at(piece.first), integers_.at(piece.last), integers_.at(other));
    });
  }

  Runtime& runtime_;
  const Integers& integers_;
  std::size_t part_size_;
  SortOptions options_;
};

}  // namespace

void integer_quick_sort(Runtime& runtime, const Integers& integers, std::size_t count, std::size_t parts,
                        const SortOptions& options) {
  const IntegerQuickSort sorter(runtime, integers, divide_up(count, parts), options);
  run_loop(
      runtime, 1,
      [&](std::size_t, std::size_t) {
        sorter.sort({0, count});
      },
      {1, options.priority}, options.max_workers);
}

}  // namespace octad::detail
