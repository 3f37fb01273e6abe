// Work whose items are independent in the middle, and in order at both ends.
//
//     octad::ordered_pipeline(runtime, 16, [&] { return read_block(in); }, compress, [&](Block b) { write(out, b); });
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <octad/detail/out_of_memory.hpp>
#include <octad/detail/pipeline_shape.hpp>
#include <octad/error.hpp>
#include <octad/runtime.hpp>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

namespace octad {

namespace detail {

void run_pipeline(Runtime& runtime, const PipelineShape& shape, PipelineStage run_stage);

/// More items than this for each worker would only take memory.
inline constexpr std::size_t most_in_flight_per_worker = 256;

}  // namespace detail

/// Calls `produce()` until it returns an empty `std::optional`, `transform(item)` for each item side by side, and
/// `consume(transformed)` in the order of production. `produce` and `consume` each run on one worker at a time, and at
/// most `most_in_flight` items are between the two.
template <class Produce, class Transform, class Consume>
void ordered_pipeline(Runtime& runtime, std::size_t most_in_flight, Produce&& produce, Transform&& transform,
                      Consume&& consume) {
  using Item = typename std::remove_cvref_t<std::invoke_result_t<Produce&>>::value_type;
  using Transformed = std::remove_cvref_t<std::invoke_result_t<Transform&, Item>>;
  struct Area {
    std::optional<Item> item;
    std::optional<Transformed> transformed;
  };
  if (most_in_flight == 0) throw Error("ordered_pipeline needs room for at least one item in flight");
  const std::size_t count = std::min(most_in_flight, runtime.workers() * detail::most_in_flight_per_worker);
  auto areas = detail::as_library([count] { return std::vector<Area>(count); });
  // NOLINTBEGIN(bugprone-unchecked-optional-access): each stage follows the one that fills its input.
  const auto run_stage = [&](const detail::PipelineStep& step) {
    Area& area = areas[step.area];
    if (step.stage == 0) {
      auto produced = produce();
      if (!produced) return false;
      area.item.emplace(*std::move(produced));
    } else if (step.stage == 1) {
      area.transformed.emplace(transform(*std::move(area.item)));
    } else {
      consume(*std::move(area.transformed));
      area.transformed.reset();
      area.item.reset();  // Not before, since `transform` may have returned a view of it.
    }
    return true;
  };
  // NOLINTEND(bugprone-unchecked-optional-access)
  detail::run_pipeline(runtime, {.passes = SIZE_MAX, .stages = 3, .areas = count, .starts_serial = true}, run_stage);
}

}  // namespace octad
