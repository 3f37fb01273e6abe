#include "graph/segment.hpp"

#include "graph/tuning.hpp"

namespace octad::detail::graph {

void Segment::add(const Step& step) {
  operations_.push_back(
      {nullptr, &step, step.node->filter.get(), step.input, step.output, step.node->start_up, step.node->steady});
}

void Segment::run(const Pass& pass, Area area, bool checked, PrefetchRanges upcoming) const {
  const std::size_t most_bytes = std::max(upcoming[0].size(), upcoming[1].size());
  const std::size_t slices =
      std::clamp<std::size_t>(operations_.size(), 1, most_bytes / tuning::min_graph_prefetch_bytes + 1);
  const std::size_t slice_bytes = round_up(divide_up(most_bytes, slices), cache_line);
  const std::size_t slice_operations = divide_up(operations_.size(), slices);
  for (std::size_t first = 0; first < operations_.size(); first += slice_operations) {
    for (std::span<const std::byte>& bytes : upcoming) {
      const std::size_t size = std::min(slice_bytes, bytes.size());
      for (std::size_t at = 0; at < size; at += cache_line) __builtin_prefetch(&bytes[at], 0, 2);
      bytes = bytes.subspan(size);
    }
    for (const Operation& operation :
         std::span(operations_).subspan(first, std::min(slice_operations, operations_.size() - first)))
      run_operation(operation, pass, area, checked);
  }
}

inline void Segment::run_operation(const Operation& operation, const Pass& pass, Area area, bool checked) {
  if (operation.gather != nullptr) return gather_items(area, *operation.gather);
  const std::byte* const input = area.at(operation.input);
  std::byte* const output = area.at(operation.output);
  const std::size_t whole = operation.start_up + pass.steady_states * operation.steady;
  if (area.lanes != 1) return operation.filter->fire_in_lanes(input, output, whole);
  const std::size_t count = pass.steady_states != 0 ? whole : operation.step->needs.met_by(pass.items);
  checked ? operation.filter->fire_checked(input, output, count, nullptr)
          : operation.filter->fire(input, output, count);
}

}  // namespace octad::detail::graph
