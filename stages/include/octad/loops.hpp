// Parallel loops and sections. They may be nested, in each other and in jobs.
//
//     octad::parallel_for(runtime, x.size(), [&](std::size_t i) { x[i] *= 2; });
//     double sum = octad::parallel_reduce(runtime, x.size(), 0.0, [&](std::size_t i) { return x[i]; }, std::plus<>{});
//     octad::sections(runtime, [&] { sort_left(); }, [&] { sort_right(); });
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <octad/detail/fields.hpp>
#include <octad/detail/function_ref.hpp>
#include <octad/detail/loop_body.hpp>
#include <octad/detail/out_of_memory.hpp>
#include <octad/inputs.hpp>
#include <octad/options.hpp>
#include <octad/runtime.hpp>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace octad {

namespace detail {

/// The number of a loop's indices, from any type of number. A negative one is 0.
struct Count {
  Count() = default;
  // NOLINTBEGIN(google-explicit-constructor)
  /// A number is taken by value, so that a constant needs no capture and no definition.
  template <std::convertible_to<std::size_t> Number>
    requires std::is_scalar_v<Number>
  Count(Number number) : value(static_cast<std::size_t>(number)) {
    if constexpr (std::is_signed_v<Number>) value = number > 0 ? value : 0;
  }
  template <std::convertible_to<std::size_t> Object>
    requires(!std::is_scalar_v<std::remove_cvref_t<Object>>)
  Count(Object&& object) : value(static_cast<std::size_t>(std::forward<Object>(object))) {}
  // NOLINTEND(google-explicit-constructor)

  std::size_t value = 0;
};

/// Calls `body(begin, end)` for ranges that cover the indices below `count`.
void run_loop(Runtime& runtime, std::size_t count, LoopBody body, const LoopOptions& options, unsigned max_workers = 0);

struct BlockTransform {
  const std::byte* input = nullptr;
  std::size_t input_count = 0;
  std::size_t input_size = 0;  ///< The size of an element.
  std::byte* output = nullptr;
  std::size_t output_count = 0;
  std::size_t output_size = 0;
  bool stageable = false;
};

void run_blocks(Runtime& runtime, const BlockTransform& transform,
                FunctionRef<void(const std::byte*, std::byte*, std::size_t)> kernel, const LoopOptions& options);

/// The tree of a reduction: leaves of `leaf` indices, folded from the left, a round of them at a time.
struct ReductionTree {
  explicit ReductionTree(std::size_t count) : leaf(std::clamp<std::size_t>(count / 1024, 1, 8192)) {}

  /// Rounds bound the memory for the leaves' values, and do not change the result. The workers meet after each, so it
  /// lasts about as long however many they are.
  static std::size_t leaves_in_round(std::size_t workers) { return std::max<std::size_t>(2048, 512 * workers); }

  std::size_t leaf;
};

/// The values of a round's leaves. Those of a short reduction are on the stack, so that its fork allocates nothing.
template <class T>
class LeafValues {
 public:
  explicit LeafValues(std::size_t count) {
    if (count > few_.size()) many_ = as_library([count] { return std::vector<std::optional<T>>(count); });
    all = {many_.empty() ? few_.data() : many_.data(), count};
  }

  std::span<std::optional<T>> all;

 private:
  std::array<std::optional<T>, std::min<std::size_t>(16, 1024 / sizeof(T))> few_;
  std::vector<std::optional<T>> many_;
};

template <class T, class Term, class Combine>
// NOLINTNEXTLINE(performance-unnecessary-value-param): the public function has moved it here.
T reduce(Runtime& runtime, std::size_t count, T identity, Term& term, Combine& combine, const LoopOptions& options) {
  const ReductionTree tree(count);
  const std::size_t round = count > 1024 ? tree.leaf * ReductionTree::leaves_in_round(runtime.workers()) : count;
  T total = identity;
  for (std::size_t first = 0; first < count;) {
    const std::size_t last = first + std::min(count - first, round);
    LeafValues<T> leaves((last - first - 1) / tree.leaf + 1);
    const auto fold_leaves = [&](std::size_t first_leaf, std::size_t last_leaf) {
      for (std::size_t leaf = first_leaf; leaf < last_leaf; ++leaf) {
        const std::size_t begin = first + leaf * tree.leaf;
        const std::size_t end = begin + std::min(tree.leaf, last - begin);
        T sum = identity;
        for (std::size_t i = begin; i < end; ++i) sum = combine(std::move(sum), term(i));
        leaves.all[leaf].emplace(std::move(sum));
      }
    };
    const std::size_t grain = options.grain == 0 ? 0 : (options.grain - 1) / tree.leaf + 1;
    run_loop(runtime, leaves.all.size(), fold_leaves, {.grain = grain, .priority = options.priority});
    for (std::optional<T>& leaf : leaves.all) {
      if (leaf) total = combine(std::move(total), *std::move(leaf));
    }
    first = last;
  }
  return total;
}

/// Whether a sum of type `T` would cut terms short.
template <class T, class Term>
concept Narrower =
    std::is_arithmetic_v<T> && std::is_arithmetic_v<Term> &&
    (std::is_integral_v<T> == std::is_integral_v<Term> ? sizeof(T) < sizeof(Term) : std::is_integral_v<T>);

}  // namespace detail

/// Calls `body(i)` for each `i` below `count`.
template <class Body>
void parallel_for(Runtime& runtime, detail::Count count, Body&& body, const LoopOptions& options = {}) {
  const auto range = [&body](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) body(i);
  };
  // A recursion passes through one of these at each level, and a range's loop costs it up to a tenth.
  const auto one = [&body](std::size_t index, std::size_t /*end*/) { body(index); };
  if (count.value == 0) return;
  detail::run_loop(runtime, count.value, options.grain == 1 ? detail::LoopBody(one) : detail::LoopBody(range), options);
}

/// Combines `term(i)` for each `i` below `count` in index order, over a tree that depends on `count` alone.
template <class T, class Term, class Combine>
T parallel_reduce(Runtime& runtime, detail::Count count, T identity, Term&& term, Combine&& combine,
                  const LoopOptions& options = {}) {
  return detail::reduce(runtime, count.value, std::move(identity), term, combine, options);
}

template <class T, class Term, class Combine>
  requires detail::Narrower<T, std::remove_cvref_t<std::invoke_result_t<Term&, std::size_t&>>>
[[deprecated("octad: the result has the identity's type, which is narrower than the terms': write 0.0, say, for 0")]] T
parallel_reduce(Runtime& runtime, detail::Count count, T identity, Term&& term, Combine&& combine,
                const LoopOptions& options = {}) {
  return detail::reduce(runtime, count.value, std::move(identity), term, combine, options);
}

/// Calls each function once, side by side where workers are free.
template <class... Functions>
void sections(Runtime& runtime, Functions&&... functions) {
  const auto section = [&](std::size_t index) { ((index-- == 0 ? void(functions()) : void()), ...); };
  parallel_for(runtime, sizeof...(Functions), section, {.grain = 1});
}

/// Calls `kernel(in, out)` with matching spans of two ranges of one length, in the style of a Cell SPE's kernel. In
/// strict emulation the spans pass through the double buffers of a local store.
template <detail::Contiguous Input, detail::Contiguous Output, class Kernel>
void transform_blocks(Runtime& runtime, Input&& input, Output&& output, Kernel&& kernel,
                      const LoopOptions& options = {}) {
  using In = std::ranges::range_value_t<Input>;
  using Out = std::ranges::range_value_t<Output>;
  const detail::BlockTransform transform{reinterpret_cast<const std::byte*>(std::ranges::data(input)),
                                         std::ranges::size(input),
                                         sizeof(In),
                                         reinterpret_cast<std::byte*>(std::ranges::data(output)),
                                         std::ranges::size(output),
                                         sizeof(Out),
                                         detail::is_value<In> && detail::is_value<Out> &&
                                             std::max(alignof(In), alignof(Out)) <= detail::max_record_alignment};
  const auto typed = [&kernel](const std::byte* in, std::byte* out, std::size_t count) {
    kernel(std::span(reinterpret_cast<const In*>(in), count), std::span(reinterpret_cast<Out*>(out), count));
  };
  detail::run_blocks(runtime, transform, typed, options);
}

}  // namespace octad
