#include "algorithms/splitters.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <utility>

#include "algorithms/tuning.hpp"

namespace octad::detail {
namespace {

/// Returns which digit the trie's second level holds. It skips a long prefix that all splitters share, since two
/// comparisons show that a record lies between the first and the last, and so has that prefix too.
std::size_t second_depth(const RecordOrder& order, std::span<const SortEntry> splitters) {
  constexpr std::size_t worth_skipping = 8;
  if (splitters.size() < 2) return 1;
  std::array extremes{splitters.front(), splitters.back()};
  std::size_t depth = 0;
  for (const std::size_t last = order.digit_count(extremes[0].record) - 1; depth != last; ++depth) {
    order.load_digits(extremes, depth);
    if (extremes[0].digit != extremes[1].digit) break;
  }
  return depth >= worth_skipping ? depth : 1;
}

// The scales of a guide. Both start at 0 and never fall.
constexpr auto linear = [](std::uint64_t offset) { return offset; };
constexpr auto logarithmic = [](std::uint64_t offset) {
  const auto positive = static_cast<std::int64_t>(std::min(offset, std::uint64_t{1} << 62)) + 1;
  return std::bit_cast<std::uint64_t>(static_cast<double>(positive)) - std::bit_cast<std::uint64_t>(1.0);
};

}  // namespace

std::size_t Splitters::sample_size(std::size_t count, std::size_t ranges) {
  return std::min(count, ranges * tuning::oversampling);
}

Splitters::Splitters(const RecordOrder& order, std::span<const SortEntry> sample, std::size_t ranges)
    : order_(order), first_bucket_{0} {
  for (std::size_t range = 1; range < ranges && !sample.empty(); ++range) {
    const SortEntry& candidate = sample[range * sample.size() / ranges];
    if (splitters_.empty() || order.less(splitters_.back().record, candidate.record)) {
      splitters_.push_back(candidate);
      first_bucket_.push_back(first_bucket_.back() + 1);
    } else {
      first_bucket_.back() = first_bucket_[splitters_.size() - 1] + 2;
    }
  }
  first_bucket_.push_back(first_bucket_.back() + 1);
  if (!order.by_digits() || splitters_.empty()) return;
  second_depth_ = second_depth(order, splitters_);
  root_ = build_node(0, splitters_.size(), 0);
  build_guide();
}

bool Splitters::holds_one_key(std::size_t bucket) const { return !std::ranges::binary_search(first_bucket_, bucket); }

Splitters::Node Splitters::build_node(std::size_t first, std::size_t last, std::size_t depth) {
  order_.load_digits(std::span(splitters_).subspan(first, last - first), depth);
  const auto begin = static_cast<std::uint32_t>(edges_.size());
  for (std::size_t rank = first; rank <= last; ++rank) {
    if (rank != first && rank != last && splitters_[rank].digit == splitters_[rank - 1].digit) continue;
    digits_.push_back(rank != last ? splitters_[rank].digit : 0);
    edges_.push_back({static_cast<std::uint32_t>(rank), {first_bucket_[rank], first_bucket_[rank]}});
  }
  const Node node{begin, static_cast<std::uint32_t>(edges_.size() - 1)};
  const std::size_t next_depth = depth == 0 ? second_depth_ : depth + 1;
  for (std::size_t edge = node.begin; edge < node.end; ++edge) {
    const std::size_t rank = edges_[edge].rank;
    edges_[edge].buckets[1] = first_bucket_[rank + 1] - 1;
    edges_[edge].settles = order_.digit_count(splitters_[rank].record) == depth + 1;
    if (edges_[edge].settles || (depth + 1) % max_depth == 0) continue;
    const Node child = build_node(rank, edges_[edge + 1].rank, next_depth);
    edges_[edge].child = child;
  }
  return node;
}

Splitters::Guide Splitters::guide_on(auto scale) const {
  Guide guide;
  const std::uint64_t range = scale(root_digits_.back() - root_digits_.front());
  while (range >> guide.cell_shift >= tuning::guide_cells_per_splitter * root_.end) ++guide.cell_shift;
  std::vector<std::uint32_t>& cells = guide.first_edges;
  cells.resize((range >> guide.cell_shift) + 1);
  for (const std::uint64_t digit : root_digits_) ++cells[scale(digit - root_digits_.front()) >> guide.cell_shift];
  guide.first_step = std::bit_floor(std::ranges::max(cells));
  std::exclusive_scan(cells.begin(), cells.end(), cells.begin(), std::uint32_t{0});
  return guide;
}

void Splitters::build_guide() {
  root_digits_.assign(digits_.begin(), digits_.begin() + root_.end);
  guide_ = guide_on(linear);
  // The logarithmic scale costs about one more step of the search.
  if (Guide other = guide_on(logarithmic); 2 * other.first_step < guide_.first_step) {
    guide_ = std::move(other);
    logarithmic_ = true;
  }
  root_digits_.resize(root_.end + 2 * guide_.first_step, ~std::uint64_t{0});
  root_settles_ = std::ranges::all_of(std::span(edges_).first(root_.end), &Edge::settles);
  edges_are_buckets_ = root_settles_;
  for (std::uint32_t edge = 0; edge <= root_.end; ++edge)
    edges_are_buckets_ &= edges_[edge].buckets == std::array{edge, edge};
}

// Finds the first edge whose digit is not below each of `digits`.
void Splitters::search_root(std::span<const std::uint64_t> digits, std::uint32_t* edges, auto scale) const {
  const std::uint64_t* const root = root_digits_.data();
  const std::uint64_t least = root[0];
  const std::uint64_t greatest = root[root_.end - 1];
  const unsigned shift = guide_.cell_shift;
  for (std::size_t first = 0; first < digits.size(); first += interleaved) {
    std::array<std::size_t, interleaved> places;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < interleaved; ++i)
      places[i] = guide_.first_edges[scale(std::min(std::max(digits[first + i], least), greatest) - least) >> shift];
    for (std::size_t step = guide_.first_step; step != 0; step /= 2) {
#pragma GCC unroll 8
      for (std::size_t i = 0; i < interleaved; ++i)
        places[i] += step & -std::size_t{root[places[i] + step - 1] < digits[first + i]};
    }
#pragma GCC unroll 8
    for (std::size_t i = 0; i < interleaved; ++i) edges[first + i] = static_cast<std::uint32_t>(places[i]);
  }
}

// Moves each of `edges` on, within its span, to the first whose digit is not below the entry's. It takes one step of
// all the searches at a time, so that they overlap and nothing branches.
// NOLINTNEXTLINE(readability-non-const-parameter): it misses the writes to `spans`.
void Splitters::search(std::span<const SortEntry> entries, std::uint32_t* edges, std::uint32_t* spans) const {
  const std::uint64_t* const digits = digits_.data();
  std::uint32_t widest = 0;
  for (std::size_t i = 0; i < entries.size(); ++i) widest |= spans[i];
  for (unsigned step = 0; widest >> step != 0; ++step) {
    for (std::size_t i = 0; i < entries.size(); ++i) {
      const std::uint32_t span = spans[i] >> step;
      edges[i] += (span - span / 2) & -std::uint32_t{digits[edges[i] + span / 2] < entries[i].digit};
    }
  }
}

void Splitters::classify(Records records, std::size_t record_size, std::uint32_t* buckets) const {
  if (splitters_.empty()) return void(std::fill_n(buckets, records.count, 0));
  for (std::size_t first = 0; first < records.count; first += batch) {
    const Records some{records.data + first * record_size, std::min(batch, records.count - first)};
    edges_.empty() ? classify_by_comparison(some, record_size, buckets + first)
                   : classify_by_digits(some, record_size, buckets + first);
  }
}

void Splitters::classify_by_comparison(Records records, std::size_t record_size, std::uint32_t* buckets) const {
  std::array<SortEntry, batch> entries;
  for (std::size_t i = 0; i < records.count; ++i) entries[i].record = records.data + i * record_size;
  order_.rank(std::span(entries).first(records.count), splitters_);
  for (std::size_t i = 0; i < records.count; ++i) buckets[i] = bucket_of(entries[i].digit, entries[i].record);
}

void Splitters::classify_by_digits(Records records, std::size_t record_size, std::uint32_t* buckets) const {
  std::array<std::uint64_t, batch> digits;
  std::array<std::uint32_t, batch> edges;
  const std::span padded = std::span(digits).first(round_up(records.count, interleaved));
  order_.load_first_digits(records, digits.data());
  std::ranges::fill(padded.subspan(records.count), 0);
  logarithmic_ ? search_root(padded, edges.data(), logarithmic) : search_root(padded, edges.data(), linear);
  if (edges_are_buckets_) return void(std::copy_n(edges.begin(), records.count, buckets));
  if (root_settles_) {
    for (std::size_t i = 0; i < records.count; ++i)
      buckets[i] = edges_[edges[i]].buckets[std::size_t{digits_[edges[i]] == digits[i]}];
    return;
  }
  std::array<SortEntry, batch> entries;
  for (std::size_t i = 0; i < records.count; ++i) entries[i] = {digits[i], records.data + i * record_size};
  descend(std::span(entries).first(records.count), edges.data(), buckets);
}

// Takes the whole batch down the trie a level at a time. Entries that are still tied with a splitter move to the front.
void Splitters::descend(std::span<SortEntry> entries, std::uint32_t* edges, std::uint32_t* buckets) const {
  std::array<std::uint32_t, batch> origins;
  std::array<std::uint32_t, batch> spans;
  std::iota(origins.begin(), origins.end(), 0);
  const auto is_outside = [&](const std::byte* record) {
    return order_.less(record, splitters_.front().record) || order_.less(splitters_.back().record, record);
  };
  for (std::size_t depth = second_depth_; !entries.empty(); ++depth) {
    const bool skips = depth == second_depth_ && depth != 1;
    std::size_t tied = 0;
    for (std::size_t i = 0; i < entries.size(); ++i) {
      const Edge& edge = edges_[edges[i]];
      const bool on_edge = digits_[edges[i]] == entries[i].digit;
      buckets[origins[i]] = edge.buckets[std::size_t{on_edge}];
      if (edge.settles || !on_edge) continue;
      if (edge.child.end == 0 || (skips && is_outside(entries[i].record))) {
        buckets[origins[i]] = bucket_past_trie(edges[i], entries[i].record);
        continue;
      }
      entries[tied] = entries[i];
      origins[tied] = origins[i];
      edges[tied] = edge.child.begin;
      spans[tied++] = edge.child.end - edge.child.begin;
    }
    entries = entries.first(tied);
    order_.load_digits(entries, depth);
    search(entries, edges, spans.data());
  }
}

std::uint32_t Splitters::bucket_past_trie(std::uint32_t edge, const std::byte* record) const {
  const std::size_t rank = edges_[edge].rank;
  const auto tied = std::span(splitters_).subspan(rank, edges_[edge + 1].rank - rank);
  const auto above =
      std::ranges::partition_point(tied, [&](const SortEntry& entry) { return order_.less(entry.record, record); });
  return bucket_of(rank + static_cast<std::size_t>(above - tied.begin()), record);
}

std::uint32_t Splitters::bucket_of(std::size_t rank, const std::byte* record) const {
  const bool has_own = first_bucket_[rank + 1] - first_bucket_[rank] == 2;
  return first_bucket_[rank] + (has_own && !order_.less(record, splitters_[rank].record) ? 1 : 0);
}

}  // namespace octad::detail
