#include "algorithms/record_sorter.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <functional>
#include <limits>
#include <numeric>
#include <octad/error.hpp>
#include <utility>

#include "algorithms/sampling.hpp"
#include "algorithms/tuning.hpp"
#include "scheduler/checkpoint.hpp"
#include "scheduler/tuning.hpp"

namespace octad::detail {
namespace {

using Entries = std::span<SortEntry>;
using Counts = std::array<std::uint32_t, std::size_t{1} << tuning::max_radix_bits>;

void insertion_sort(Entries entries, auto less) {
  for (std::size_t i = 1; i < entries.size(); ++i) {
    const SortEntry entry = entries[i];
    std::size_t place = i;
    for (; place != 0 && less(entry, entries[place - 1]); --place) entries[place] = entries[place - 1];
    entries[place] = entry;
  }
}

/// Calls `visit` with each run of two or more entries that are `alike`.
void for_each_clump(Entries entries, auto alike, auto visit) {
  for (auto first = entries.begin(); (first = std::adjacent_find(first, entries.end(), alike)) != entries.end();) {
    const auto last = std::find_if_not(first + 2, entries.end(), std::bind_front(alike, *first));
    visit(Entries(std::exchange(first, last), last));
  }
}

/// The same for only those runs in which a digit is below the one before it.
void for_each_unsorted_clump(Entries entries, auto alike, auto visit) {
  const auto falls = [](const SortEntry& a, const SortEntry& b) { return a.digit > b.digit; };
  for (auto fall = entries.begin(); (fall = std::adjacent_find(fall, entries.end(), falls)) != entries.end();) {
    const auto is_alike = std::bind_front(alike, *fall);
    const auto first = std::find_if_not(std::reverse_iterator(fall), entries.rend(), is_alike).base();
    fall = std::find_if_not(fall + 2, entries.end(), is_alike);
    visit(Entries(first, fall));
  }
}

void distribute(Entries from, SortEntry* to, std::span<std::uint32_t> counts, auto bin_of) {
  std::exclusive_scan(counts.begin(), counts.end(), counts.begin(), std::uint32_t{0});
  with_checkpoints(from, [=](Entries some) {
    for (const SortEntry& entry : some) {
      SortEntry* const place = to + counts[bin_of(entry)]++;
      prefetch(place + 1);  // Stores that miss L1 wait for each other, and prefetches do not.
      *place = entry;
    }
  });
}

/// Whether the lower radix pass would tell little apart that the upper does not, as with few distinct digits or tight
/// clusters.
bool adds_little(std::span<const std::uint32_t> low_bins, std::span<const std::uint32_t> high_bins) {
  const auto used = [](auto bins) { return bins.size() - static_cast<std::size_t>(std::ranges::count(bins, 0)); };
  const std::size_t used_high = used(high_bins);
  return used_high * tuning::sparse_bin_fraction <= high_bins.size() && 2 * used(low_bins) <= 3 * used_high;
}

bool all_tied(Entries entries) {
  return std::ranges::all_of(entries, [&](const SortEntry& entry) { return entry.digit == entries.front().digit; });
}

/// Returns the first depth, from `depth` on, at which the records differ, or `end` if they are equal. Only the least
/// and the greatest need be looked at, since all share what those two share.
std::size_t first_untied(const RecordOrder& order, Entries entries, std::size_t depth, std::size_t end) {
  std::array extremes{entries.front(), entries.front()};
  with_checkpoints(entries.subspan(1), [&](Entries some) {
    for (const SortEntry& entry : some) {
      if (order.less(entry.record, extremes[0].record)) {
        extremes[0] = entry;
      } else if (order.less(extremes[1].record, entry.record)) {
        extremes[1] = entry;
      }
    }
  });
  if (extremes[0].record == extremes[1].record) return end;
  for (; depth != end; ++depth) {
    order.load_digits(extremes, depth);
    if (!all_tied(extremes)) break;
  }
  return depth;
}

}  // namespace

Entries RecordSorter::entries(const std::byte* records, std::size_t count, std::size_t record_size) {
  const Entries all = entries(count);
  with_checkpoints(all, [&records, record_size](Entries some) {
    for (std::size_t i = 0; i < some.size(); ++i) some[i].record = records + i * record_size;
    records += some.size() * record_size;
  });
  return all;
}

void RecordSorter::sort(Entries entries) {
  if (entries.size() > 1 && order_.by_digits()) load_digits({entries});
  sort_loaded(entries);
}

Entries RecordSorter::sorted(Records records, std::size_t record_size) {
  const Entries all = entries(records.count);
  std::array<std::uint64_t, 256> digits{};
  for (std::size_t first = 0; first < records.count; first += digits.size()) {
    checkpoint();
    const Records some{records.data + first * record_size, std::min(records.count - first, digits.size())};
    order_.load_first_digits(some, digits.data());
    for (std::size_t i = 0; i < some.count; ++i) all[first + i] = {digits[i], some.data + i * record_size};
  }
  sort_loaded(all);
  return all;
}

// The entries already hold their first digits, if the order has any.
void RecordSorter::sort_loaded(Entries entries) {
  if (entries.size() < 2) return;
  if (entries.size() > std::numeric_limits<Counts::value_type>::max()) throw Error("too many rows for one sort");
  spare_.scratch<SortEntry>(memory_, entries.size());
  const bool by_digits = order_.by_digits();
  unsorted_.assign(1, {entries});
  while (!unsorted_.empty()) {
    const Group group = unsorted_.back();
    unsorted_.pop_back();
    if (group.entries.size() > tuning::insertion_records) checkpoint();
    by_digits ? sort_by_digit(group) : sort_by_comparison(group.entries);
  }
}

void RecordSorter::sort_by_digit(Group group) {
  if (group.entries.size() <= tuning::insertion_records) {
    insertion_sort(group.entries, [](const SortEntry& a, const SortEntry& b) { return a.digit < b.digit; });
    if (one_digit_) return;
    for_each_clump(
        group.entries, [](const SortEntry& a, const SortEntry& b) { return a.digit == b.digit; },
        [&](Entries tied) {
          descend({tied, group.depth});
        });
    return;
  }
  std::uint64_t least = group.entries.front().digit;
  std::uint64_t greatest = least;
  for (const SortEntry& entry : group.entries) {
    least = std::min(least, entry.digit);
    greatest = std::max(greatest, entry.digit);
  }
  least == greatest ? descend(group) : radix_sort(group, least, greatest - least);
}

// Two passes order the digits by their highest varying bits: enough of them that few entries are left tied.
void RecordSorter::radix_sort(Group group, std::uint64_t least, std::uint64_t range) {
  const Entries entries = group.entries;
  const auto range_bits = static_cast<unsigned>(std::bit_width(range));
  const unsigned wanted_bits = static_cast<unsigned>(std::bit_width(entries.size())) + tuning::spare_radix_bits;
  const unsigned bits = std::min((std::min(range_bits, wanted_bits) + 1) / 2, tuning::max_radix_bits);
  const unsigned shift = range_bits - std::min(range_bits, 2 * bits);
  const std::size_t bins = std::size_t{1} << bits;
  const auto low = [=](const SortEntry& entry) { return (entry.digit - least) >> shift & (bins - 1); };
  const auto high = [=, both = shift + bits](const SortEntry& entry) { return (entry.digit - least) >> both; };
  const auto share_bins = [=, step = std::uint64_t{1} << shift](const SortEntry& a, const SortEntry& b) {
    return ((a.digit - least) ^ (b.digit - least)) < step;
  };

  Counts low_counts;
  Counts high_counts;
  std::fill_n(low_counts.begin(), bins, 0);
  std::fill_n(high_counts.begin(), bins, 0);
  with_checkpoints(entries, [&](Entries some) {
    for (const SortEntry& entry : some) {
      ++low_counts[low(entry)];
      ++high_counts[high(entry)];
    }
  });
  const Entries spare(spare_.as<SortEntry>(), entries.size());
  const auto sort_later = [&](Entries clump) {
    if (entries.size() > tuning::max_unit_items) checkpoint();
    const Group rest{clump, group.depth};
    clump.size() <= tuning::insertion_records ? sort_by_digit(rest) : unsorted_.push_back(rest);
  };
  const std::span low_bins = std::span(low_counts).first(bins);
  const std::span high_bins = std::span(high_counts).first(bins);
  if (!adds_little(low_bins, high_bins)) {
    distribute(entries, spare.data(), low_bins, low);
    distribute(spare, entries.data(), high_bins, high);
    if (one_digit_) return for_each_unsorted_clump(entries, share_bins, sort_later);
    return for_each_clump(entries, share_bins, sort_later);
  }
  distribute(entries, spare.data(), high_bins, high);
  with_checkpoints(spare, [to = entries.begin()](Entries some) mutable { to = std::ranges::copy(some, to).out; });
  for (std::uint32_t first = 0; const std::uint32_t last : high_bins) {
    if (last - first > 1) sort_later(entries.subspan(first, last - first));
    first = last;
  }
}

void RecordSorter::load_digits(Group group) const {
  with_checkpoints(group.entries, [&](Entries some) { order_.load_digits(some, group.depth); });
}

// Comparisons cross a long common prefix far faster than digits do. They start from a key's first byte, though, so they
// are tried only once the digits have cost as much.
void RecordSorter::descend(Group tied) {
  constexpr std::size_t digits_per_comparison = 3;
  const std::size_t end = order_.digit_count(tied.entries.front().record);
  const std::size_t long_tie = tied.depth + tied.depth / 4 + digits_per_comparison;
  do {
    if (++tied.depth == long_tie && long_tie + 2 * digits_per_comparison < end)
      tied.depth = first_untied(order_, tied.entries, tied.depth, end);
    if (tied.depth == end) return;  // The keys are equal.
    load_digits(tied);
  } while (all_tied(tied.entries));
  unsorted_.push_back(tied);
}

void RecordSorter::sort_by_comparison(Entries entries) {
  if (entries.size() <= tuning::compared_insertion_records) {
    return insertion_sort(entries,
                          [&](const SortEntry& a, const SortEntry& b) { return order_.less(a.record, b.record); });
  }
  const std::byte* const pivot = choose_pivot(entries);
  std::size_t front = order_.split(entries, spare_.as<SortEntry>(), pivot, false);
  if (order_.less(pivot, pivot) || front == entries.size()) throw Error("the comparison is not a strict order");
  if (front != 0) {
    unsorted_.push_back({entries.subspan(front)});
    unsorted_.push_back({entries.first(front)});
    return;
  }
  // Nothing is below the pivot, so the entries that equal it are in their final place.
  front = order_.split(entries, spare_.as<SortEntry>(), pivot, true);
  if (front == 0) throw Error("the comparison is not a strict order");
  unsorted_.push_back({entries.subspan(front)});
}

// The pivot is the median of three at random places, so that no ordinary pattern is a bad case.
const std::byte* RecordSorter::choose_pivot(std::span<const SortEntry> entries) {
  const auto draw = [&] { return entries[random_below(entries.size(), ++draws_)].record; };
  const std::byte* low = draw();
  const std::byte* high = draw();
  const std::byte* const third = draw();
  if (order_.less(high, low)) std::swap(low, high);
  if (order_.less(third, low)) return low;
  return order_.less(high, third) ? high : third;
}

}  // namespace octad::detail
