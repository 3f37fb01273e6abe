// Running totals. `combine` must be associative, but need not be commutative. The output may be the input.
//
//     octad::inclusive_scan(runtime, sizes, ends, std::plus<>{});
//     octad::exclusive_scan(runtime, sizes, starts, std::size_t{0}, std::plus<>{});
#pragma once

#include <algorithm>
#include <cstddef>
#include <octad/detail/out_of_memory.hpp>
#include <octad/pipeline.hpp>
#include <octad/runtime.hpp>
#include <optional>
#include <ranges>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace octad {

namespace detail {

template <class Range>
concept Indexable = std::ranges::random_access_range<Range> && std::ranges::sized_range<Range>;

/// The output's elements must be objects of their own, since workers write neighbours at the same time.
template <class Range>
concept ScanOutput = Indexable<Range> && std::is_lvalue_reference_v<std::ranges::range_reference_t<Range>>;

void require_same_length(std::string_view call, std::size_t input, std::size_t output);

/// Scans a block by itself, and returns its total. An exclusive scan leaves the first output for later.
template <bool Exclusive, class T>
T scan_block(const auto& in, const auto& out, std::ptrdiff_t size, auto& combine) {
  auto total = static_cast<T>(in[0]);
  if constexpr (!Exclusive) out[0] = total;
  for (std::ptrdiff_t i = 1; i < size; ++i) {
    const auto element = static_cast<T>(in[i]);
    if constexpr (Exclusive) out[i] = total;
    total = static_cast<T>(combine(std::move(total), element));
    if constexpr (!Exclusive) out[i] = total;
  }
  return total;
}

/// Each block is scanned by itself, takes its turn to learn the total before it, and has that added while it is still
/// in cache. So memory is read once. The blocks depend on the length alone, and so does the rounding.
template <bool Exclusive, class Input, class Output, class T, class Combine>
void scan(Runtime& runtime, Input& input, Output& output, std::optional<T> running, Combine& combine) {
  const auto count = static_cast<std::size_t>(std::ranges::size(input));
  require_same_length("a scan", count, static_cast<std::size_t>(std::ranges::size(output)));
  if (count == 0) return;
  // A block takes some microseconds, and fits in L2. Adding is taken to be dear where copying is.
  constexpr std::size_t most = std::is_trivially_destructible_v<T> ? std::max<std::size_t>(65536 / sizeof(T), 64) : 512;
  const std::size_t block = (count - 1) / ((count - 1) / most + 1) + 1;
  const std::size_t blocks = (count - 1) / block + 1;
  // A block's area holds its own total, and then that of the blocks before it.
  auto areas =
      as_library([&] { return std::vector<std::optional<T>>(std::min<std::size_t>(blocks, 4 * runtime.workers())); });
  const auto all_in = std::ranges::begin(input);
  const auto all_out = std::ranges::begin(output);
  const auto run_stage = [&](const PipelineStep& step) {
    const auto first = static_cast<std::ptrdiff_t>(step.pass * block);
    const auto size = static_cast<std::ptrdiff_t>(std::min(block, count - step.pass * block));
    const auto out = all_out + first;
    std::optional<T>& total = areas[step.area];
    if (step.stage == 0) {
      total = scan_block<Exclusive, T>(all_in + first, out, size, combine);
    } else if (step.stage == 1) {
      if (running && total) total = static_cast<T>(combine(T(*running), *total));
      std::swap(running, total);
    } else if (total) {
      const T before = *std::move(total);
      if constexpr (Exclusive) out[0] = before;
      for (std::ptrdiff_t i = Exclusive ? 1 : 0; i < size; ++i) out[i] = static_cast<T>(combine(T(before), out[i]));
    }
    return true;
  };
  run_pipeline(runtime, {.passes = blocks, .stages = 3, .areas = areas.size()}, run_stage);
}

}  // namespace detail

/// Sets `output[i]` to the combination of `input[0]` to `input[i]`, in the type of the output's elements.
template <detail::Indexable Input, detail::ScanOutput Output, class Combine>
void inclusive_scan(Runtime& runtime, Input&& input, Output&& output, Combine combine) {
  detail::scan<false>(runtime, input, output, std::optional<std::ranges::range_value_t<Output>>(), combine);
}

/// Sets `output[i]` to the combination of `identity` and the inputs before `input[i]`.
template <detail::Indexable Input, detail::ScanOutput Output, class Identity, class Combine>
void exclusive_scan(Runtime& runtime, Input&& input, Output&& output, Identity identity, Combine combine) {
  using T = std::ranges::range_value_t<Output>;
  detail::scan<true>(runtime, input, output, std::optional<T>(static_cast<T>(std::move(identity))), combine);
}

}  // namespace octad
