#include "algorithms/run_joiner.hpp"

#include <algorithm>

#include "algorithms/tuning.hpp"
#include "records/sorted_run.hpp"

namespace octad::detail {

std::optional<Slices> join_runs(Slices runs, const RecordOrder& order, std::size_t record_size) {
  const auto starts_later = [&](const Slice& a, const Slice& b) { return order.less(b.records.data, a.records.data); };
  const std::size_t free_pieces = 4 * runs.size();
  Slices pieces;
  std::size_t joined = 0;
  std::ranges::make_heap(runs, starts_later);
  while (!runs.empty()) {
    if (pieces.size() > free_pieces + joined / tuning::min_joined_records) return std::nullopt;
    std::ranges::pop_heap(runs, starts_later);
    const auto [data, count] = runs.back().records;
    const auto comes_first = [&, first = data](std::size_t index) {
      return !order.less(runs.front().records.data, first + index * record_size);
    };
    const std::size_t taken = runs.size() == 1 || comes_first(count - 1) ? count : first_not(1, count, comes_first);
    pieces.push_back({{data, taken}});
    joined += taken;
    runs.back().records = {data + taken * record_size, count - taken};
    taken == count ? runs.pop_back() : void(std::ranges::push_heap(runs, starts_later));
  }
  return pieces;
}

std::vector<Slices> chain_runs(Slices slices, const RecordOrder& order, std::size_t record_size) {
  const auto starts_later = [&](const Slice& a, const Slice& b) { return order.less(b.records.data, a.records.data); };
  std::vector<Slices> runs;
  // A heap stays within its array whatever the comparison answers, which a sort need not.
  for (std::ranges::make_heap(slices, starts_later); !slices.empty(); slices.pop_back()) {
    std::ranges::pop_heap(slices, starts_later);
    const auto run = std::ranges::find_if(runs, [&](const Slices& earlier) {
      const Records last = earlier.back().records;
      return !order.less(slices.back().records.data, last.data + (last.count - 1) * record_size);
    });
    (run != runs.end() ? *run : runs.emplace_back()).push_back(slices.back());
  }
  return runs;
}

}  // namespace octad::detail
