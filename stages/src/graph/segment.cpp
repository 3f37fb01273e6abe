#include "graph/segment.hpp"

#include "graph/tuning.hpp"

namespace octad::detail::graph {

void Segment::add(const Step& step) {
  parts_.push_back(
      {nullptr, &step, step.node->filter.get(), step.input, step.output, step.node->start_up, step.node->steady});
}

void Segment::run(const Pass& pass, Area area, bool checked, Upcoming upcoming) const {
  const std::size_t most_bytes = std::max(upcoming[0].size(), upcoming[1].size());
  const std::size_t slices =
      std::clamp<std::size_t>(parts_.size(), 1, most_bytes / tuning::min_graph_prefetch_bytes + 1);
  const std::size_t slice_bytes = round_up(divide_up(most_bytes, slices), cache_line);
  const std::size_t slice_parts = divide_up(parts_.size(), slices);
  for (std::size_t first = 0; first < parts_.size(); first += slice_parts) {
    for (std::span<const std::byte>& bytes : upcoming) {
      const std::size_t size = std::min(slice_bytes, bytes.size());
      for (std::size_t at = 0; at < size; at += cache_line) __builtin_prefetch(&bytes[at], 0, 2);
      bytes = bytes.subspan(size);
    }
    for (const Part& part : std::span(parts_).subspan(first, std::min(slice_parts, parts_.size() - first)))
      run_part(part, pass, area, checked);
  }
}

inline void Segment::run_part(const Part& part, const Pass& pass, Area area, bool checked) {
  if (part.gather != nullptr) return gather_in(area, *part.gather);
  const std::byte* const input = area.at(part.input);
  std::byte* const output = area.at(part.output);
  const std::size_t whole = part.start_up + pass.steady_states * part.steady;
  if (area.lanes != 1) return part.filter->fire_in_lanes(input, output, whole);
  const std::size_t count = pass.steady_states != 0 ? whole : part.step->needs.met_by(pass.items);
  checked ? part.filter->fire_checked(input, output, count, nullptr) : part.filter->fire(input, output, count);
}

}  // namespace octad::detail::graph
