#include "range_sort/presorted.hpp"

#include <algorithm>
#include <atomic>
#include <numeric>
#include <octad/detail/whole_passes.hpp>
#include <optional>
#include <vector>

#include "algorithms/run_finder.hpp"
#include "algorithms/sampling.hpp"
#include "range_sort/tuning.hpp"
#include "records/sorted_run.hpp"
#include "runtime/engine.hpp"
#include "scheduler/tuning.hpp"

namespace octad::detail {
namespace {

void in_parallel(const RangeToSort& range, std::size_t count, std::size_t grain, auto body) {
  run_loop(range.runtime, count, body, {grain, range.options.priority}, range.options.max_workers);
}

/// Compares some elements with their neighbours, and with each other.
KeyOrder likely_order(const RangeToSort& range) {
  std::size_t rises = 0;
  std::size_t falls = 0;
  const auto compare = [&](const std::byte* earlier, const std::byte* later) {
    rises += std::size_t{range.order.less(earlier, later)};
    falls += std::size_t{range.order.less(later, earlier)};
  };
  const std::size_t samples = std::min(tuning::order_samples, range.count - 1);
  const std::byte* previous = range.elements;
  for (std::size_t sample = 0; sample < samples; ++sample) {
    const std::byte* const element = range.element(sample_position(range.count - 1, samples, sample));
    compare(std::exchange(previous, element), element);
    compare(element, element + range.movable.size);
    if (std::min(rises, falls) > samples / 4) return KeyOrder::unknown;
  }
  return falls > rises ? KeyOrder::descending : KeyOrder::ascending;
}

/// Returns the ranges of a run that leaves few stragglers, if there is one.
std::optional<std::vector<IndexRange>> find_run(const RangeToSort& range) {
  constexpr std::size_t stripe = tuning::max_unit_items;
  const std::size_t most_stragglers = range.count / tuning::elements_per_straggler;
  const RunFinder finder{&range.order, range.movable.size};
  std::vector<std::vector<IndexRange>> found(divide_up(range.count, stripe));
  std::atomic<std::size_t> stragglers = 0;
  in_parallel(range, found.size(), 1, [&](std::size_t index, std::size_t /*end*/) {
    if (stragglers.load(std::memory_order_relaxed) > most_stragglers) return;
    std::size_t left = std::min(stripe, range.count - index * stripe);
    if (!finder.find({range.element(index * stripe), left}, nullptr, stripe / 64, found[index])) found[index].clear();
    for (const auto [first, last] : found[index]) left -= last - first;
    if (left != 0) stragglers += left;
  });

  // The stripes' runs are joined by the rule that made each.
  std::vector<IndexRange> run;
  for (std::size_t index = 0; index < found.size(); ++index) {
    bool joined = false;
    for (auto [first, last] : found[index]) {
      first += index * stripe;
      last += index * stripe;
      for (; !joined && first != last && stragglers <= most_stragglers; ++first, stragglers += 2) {
        joined = run.empty() || !finder.precedes(range.element(first), range.element(run.back().last - 1));
        if (joined) break;
        drop_last(run);
      }
      if (first != last) run.push_back({first, last});
    }
  }
  return stragglers <= most_stragglers ? std::optional(std::move(run)) : std::nullopt;
}

/// Takes a run's stragglers out of the range, sorts them, and puts each in its place. The run is moved only once all
/// comparisons have been made, so after an exception the stragglers just go back to the gaps.
class StragglerMerge {
 public:
  StragglerMerge(const RangeToSort& range, std::vector<IndexRange> run) : range_(range), run_(std::move(run)) {
    for (const auto [first, last] : run_) ranks_.push_back(ranks_.back() + last - first);
  }

  [[nodiscard]] std::size_t stragglers() const { return range_.count - ranks_.back(); }

  void merge(std::byte* spare, FunctionRef<void(std::byte*, std::size_t)> sort) {
    spare_ = spare;
    WholePasses gaps(range_.runtime, run_.size() + 1, block, range_.options);
    std::optional<WholePasses> shifts;
    std::optional<WholePasses> returns;
    try {
      move_stragglers(gaps, true);
      gaps.rethrow_any_error();
      sort(spare_, stragglers());
      find_places();
      plan_shifts();
      shifts.emplace(range_.runtime, shifts_.size(), block, range_.options);
      returns.emplace(range_.runtime, stragglers(), block, range_.options);
    } catch (...) {
      move_stragglers(gaps, false);
      throw;
    }
    const auto shift = [this](std::size_t first, std::size_t size) { shift_run(first, first + size); };
    shifts->run(shift, shift);
    const auto put_back = [this](std::size_t first, std::size_t size) {
      for (std::size_t i = first; i < first + size; ++i)
        range_.movable.relocate(straggler(i), 1, range_.element(places_[i] + i));
    };
    returns->run(put_back, put_back);
    shifts->rethrow_any_error();
    returns->rethrow_any_error();
  }

 private:
  struct Shift {
    [[nodiscard]] bool goes_up() const { return to > from; }

    std::size_t from;
    std::size_t count;
    std::size_t to;
  };

  static constexpr std::size_t block = 1024;

  [[nodiscard]] std::byte* straggler(std::size_t index) const { return spare_ + index * range_.movable.size; }

  void move_stragglers(WholePasses& gaps, bool out) const {
    const auto move = [&](std::size_t first_gap, std::size_t size) {
      for (std::size_t gap = first_gap; gap < first_gap + size; ++gap) {
        const std::size_t first = gap == 0 ? 0 : run_[gap - 1].last;
        const std::size_t count = (gap == run_.size() ? range_.count : run_[gap].first) - first;
        std::byte* const inside = range_.element(first);
        std::byte* const outside = straggler(first - ranks_[gap]);
        range_.movable.relocate(out ? inside : outside, count, out ? outside : inside);
      }
    };
    gaps.run(move, move);
  }

  // Finds how many of the run's elements come before each straggler.
  void find_places() {
    places_.resize(stragglers());
    in_parallel(range_, stragglers(), block, [&](std::size_t first, std::size_t last) {
      std::size_t part = 0;
      for (std::size_t index = first; index < last; ++index) {
        const auto is_before = [&](std::size_t at) { return !range_.order.less(straggler(index), range_.element(at)); };
        const auto ends_before = [&](std::size_t other) { return is_before(run_[other].last - 1); };
        std::size_t step = 1;
        for (; part + step <= run_.size() && ends_before(part + step - 1); step *= 2) part += step;
        part = first_not(part, std::min(part + step - 1, run_.size()), ends_before);
        places_[index] = ranks_[part];
        if (part != run_.size())
          places_[index] += first_not(run_[part].first, run_[part].last, is_before) - run_[part].first;
      }
    });
    // A comparison that is no strict order must not make the places cross.
    std::inclusive_scan(places_.begin(), places_.end(), places_.begin(), std::ranges::max);
  }

  void plan_shifts() {
    std::size_t passed = 0;  // The stragglers that come before the next element of the run.
    for (std::size_t part = 0; part < run_.size(); ++part) {
      for (std::size_t rank = ranks_[part], end = 0; rank != ranks_[part + 1]; rank = end) {
        while (passed != places_.size() && places_[passed] <= rank) ++passed;
        end = std::min(ranks_[part + 1], passed != places_.size() ? places_[passed] : SIZE_MAX);
        const std::size_t from = run_[part].first + rank - ranks_[part];
        if (from != rank + passed) shifts_.push_back({from, end - rank, rank + passed});
      }
    }
  }

  // A shift must wait for the next one in its direction if it would overwrite it. This does the chains of such shifts
  // that begin between `first` and `last`.
  void shift_run(std::size_t first, std::size_t last) const {
    const auto is_chained = [&](std::size_t index) {
      if (index == 0 || index == shifts_.size()) return false;
      const Shift& lower = shifts_[index - 1];
      const Shift& upper = shifts_[index];
      return lower.to + lower.count > upper.from || upper.to < lower.from + lower.count;
    };
    while (first < last && is_chained(first)) ++first;
    for (std::size_t end = first; first < last; first = end) {
      for (++end; is_chained(end);) ++end;
      for (std::size_t step = 0; step < end - first; ++step) {
        const Shift& shift = shifts_[shifts_[first].goes_up() ? end - 1 - step : first + step];
        range_.movable.relocate(range_.element(shift.from), shift.count, range_.element(shift.to));
      }
    }
  }

  const RangeToSort& range_;
  std::vector<IndexRange> run_;
  std::vector<std::size_t> ranks_{0};  // How many of the run's elements come before each of its ranges, and in all.
  std::byte* spare_ = nullptr;
  std::vector<std::size_t> places_;
  std::vector<Shift> shifts_;
};

}  // namespace

bool sort_presorted(const RangeToSort& range, FunctionRef<void(std::byte*, std::size_t)> sort) {
  KeyOrder order = KeyOrder::unknown;
  in_parallel(range, 1, 1, [&](std::size_t, std::size_t) { order = likely_order(range); });
  if (order == KeyOrder::unknown) return false;
  if (order == KeyOrder::descending) {
    in_parallel(range, range.count / 2, tuning::max_unit_items, [&](std::size_t first, std::size_t last) {
      range.movable.mirror(range.element(first), last - first, range.element(range.count - 1 - first));
    });
  }
  std::optional<std::vector<IndexRange>> run = find_run(range);
  if (!run) return false;
  StragglerMerge merge(range, std::move(*run));
  if (merge.stragglers() == 0) return true;
  Budget budget(engine_of(range.runtime).allocators());
  const Buffer spare({&budget}, merge.stragglers() * range.movable.size);
  merge.merge(spare.data(), sort);
  return true;
}

}  // namespace octad::detail
