#include "algorithms/run_finder.hpp"

namespace octad::detail {

bool RunFinder::find(Records records, const std::byte* last, std::size_t grace, std::vector<IndexRange>& run) const {
  const auto record = [&](std::size_t index) { return records.data + index * record_size; };
  run.clear();
  for (std::size_t next = 0, stragglers = 0; next != records.count;) {
    const std::byte* const end = run.empty() ? last : record(run.back().last - 1);
    if (end == nullptr || !precedes(record(next), end)) {
      run.push_back({next, next + order->run_length({record(next), records.count - next}, reversed)});
      next = run.back().last;
      continue;
    }
    stragglers += run.empty() ? 1U : 2U;
    if (stragglers > grace + ++next / 4) return false;
    if (!run.empty()) drop_last(run);
  }
  return true;
}

}  // namespace octad::detail
