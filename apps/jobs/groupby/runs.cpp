#include "jobs/groupby/runs.hpp"

#include <algorithm>
#include <octad/octad.hpp>
#include <utility>
#include <vector>

namespace octad::apps {
namespace {

/// A run is sorted within the private cache.
constexpr std::size_t most_run_rows = std::size_t{1} << 15;
/// A run takes a quarter of a local store's output buffer, which is an eighth of the store.
constexpr std::size_t store_bytes_per_row = 32 * sizeof(std::int64_t);
constexpr std::size_t few_rows = 16;

// Of two numbers with different scales that round alike, either may come first.
bool less(const Number& a, const Number& b) {
  return a.scale == b.scale ? a.units < b.units : std::pair(a.roughly(), a.scale) < std::pair(b.roughly(), b.scale);
}

/// The number of a run's first numbers that pass a test.
std::size_t count_while(const Run& run, auto test) {
  std::size_t first = 0;
  for (std::size_t last = run.size(); first != last;) {
    const std::size_t middle = first + (last - first) / 2;
    test(run[middle]) ? first = middle + 1 : last = middle;
  }
  return first;
}

std::size_t count_below(const Run& run, const Number& bound) {
  return count_while(run, [&](const Number& number) { return less(number, bound); });
}

std::size_t count_up_to(const Run& run, const Number& bound) {
  return count_while(run, [&](const Number& number) { return !less(bound, number); });
}

}  // namespace

RunMaker::RunMaker(Runtime& runtime, std::size_t local_store)
    : runtime_(&runtime),
      most_rows_(local_store == 0 ? most_run_rows
                                  : std::clamp(local_store / store_bytes_per_row, few_rows, most_run_rows)) {}

void RunMaker::for_each_run(std::span<const std::int64_t> rows, std::size_t width, std::size_t lanes, const Tag& tag,
                            const std::function<void(const RunValue&)>& visit) const {
  std::array<std::int64_t, few_rows> few{};
  std::vector<std::int64_t> many(rows.size() > few_rows * width ? std::min(rows.size() / width, most_rows_) : 0);
  std::int64_t* const units = many.empty() ? few.data() : many.data();
  for (std::size_t count = 0; !rows.empty(); rows = rows.subspan(count * width)) {
    count = std::min(rows.size() / width, most_rows_);
    for (std::size_t place = 0; place != lanes; ++place) {
      const std::size_t size = tag.scale(place) == Number::missing_scale ? 0 : count;
      for (std::size_t row = 0; row != size; ++row) units[row] = rows[row * width + place];
      const std::span run(units, size);
      size <= few_rows ? std::sort(run.begin(), run.end())
                       : octad::sort(*runtime_, run, std::less<>{}, {.max_workers = 1});
      visit({static_cast<std::uint32_t>(place),
             static_cast<std::uint32_t>(count),
             {reinterpret_cast<const char*>(units), run.size_bytes()}});
    }
  }
}

// Choosing a run at random, by its share of the numbers, keeps the passes few whatever the order of the runs.
void Median::Side::add(const Run& run, std::size_t first, std::size_t last, std::minstd_rand& random) {
  if (first == last) return;
  const std::uint64_t before = std::exchange(count, count + (last - first));
  if (before == 0 || std::uniform_int_distribution<std::uint64_t>(0, count - 1)(random) >= before)
    pivot = run[first + (last - first) / 2];
}

void Median::add(const Run& run) {
  if (found_ || run.size() == 0) return;
  const Number pivot = pivot_.value_or(run[(run.size() - 1) / 2]);
  pivot_ = pivot;
  const std::size_t below = count_below(run, pivot);
  const std::size_t at_most = count_up_to(run, pivot);
  pass_.all += run.size();
  pass_.below += below;
  pass_.at_most += at_most;
  if (at_most != run.size()) pass_.next = std::min(pass_.next.value_or(run[at_most]), run[at_most], less);
  pass_.left.add(run, low_ ? count_up_to(run, *low_) : 0, below, random_);
  pass_.right.add(run, at_most, high_ ? count_below(run, *high_) : run.size(), random_);
}

bool Median::end_pass() {
  if (found_ || !pivot_) return true;
  const Pass pass = std::exchange(pass_, {});
  const std::uint64_t lower = (pass.all - 1) / 2;
  if (lower < pass.below) {
    high_ = std::exchange(pivot_, pass.left.pivot);
  } else if (lower >= pass.at_most) {
    low_ = std::exchange(pivot_, pass.right.pivot);
  } else {
    middles_ = {*pivot_, pass.all / 2 < pass.at_most ? *pivot_ : pass.next.value_or(*pivot_)};
    found_ = true;
  }
  return found_;
}

}  // namespace octad::apps
