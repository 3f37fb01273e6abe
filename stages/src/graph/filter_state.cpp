#include "graph/filter_state.hpp"

#include <cstring>

namespace octad::detail::graph {

void FilterState::fire(const Pass& pass, Area area, bool checked) {
  // An incomplete execution runs again once it has more input, so it works on a copy and leaves the state unchanged.
  if (pass.steady_states == 0) return FilterState(*this).fire_lane(0, step_->needs.met_by(pass.items), area, checked);

  const Node& node = *step_->node;
  const std::size_t size = node.filter->out_bytes;
  const auto push = static_cast<std::size_t>(node.filter->rates.push.value);
  const std::byte* const last_output =
      area.at(step_->output) + pass.steady_states * node.steady * push * size * area.lanes;
  latest_output_.resize(node.start_up * push * size);
  for (std::size_t lane = 0; lane < area.lanes; ++lane) {
    fire_lane(lane, node.firings(pass.steady_states), area, checked);
    for (std::size_t at = 0; at < latest_output_.size(); at += size)
      std::memcpy(&latest_output_[at], last_output + at * area.lanes + lane * size, size);
    started_ = true;
  }
}

void FilterState::fire_lane(std::size_t lane, std::size_t firings, Area area, bool checked) {
  const Filter& filter = *step_->node->filter;
  const std::byte* input = area.at(step_->input) + lane * filter.in_bytes;
  std::byte* output = area.at(step_->output) + lane * filter.out_bytes;
  if (started_) {
    for (std::size_t at = 0; at < latest_output_.size(); at += filter.out_bytes)
      std::memcpy(output + at * area.lanes, &latest_output_[at], filter.out_bytes);
    const std::size_t skipped = step_->node->start_up;
    input += skipped * static_cast<std::size_t>(filter.rates.pop.value) * filter.in_bytes * area.lanes;
    output += latest_output_.size() * area.lanes;
    firings -= skipped;
  }
  if (checked) return filter.fire_checked(input, output, firings, state_.data());
  filter.fire_in_order(input, output, firings, state_.data(), area.lanes);
}

}  // namespace octad::detail::graph
