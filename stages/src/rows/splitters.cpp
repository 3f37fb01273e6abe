#include "rows/splitters.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "tuning.hpp"

namespace octad::detail {

std::size_t Splitters::sample_size(std::size_t rows, std::size_t ranges) {
  return std::min(rows, ranges * tuning::oversampling);
}

Splitters::Splitters(const RowOrder& order, std::span<const SortEntry> sample, std::size_t ranges)
    : order_(order), first_bucket_{0} {
  for (std::size_t range = 1; range < ranges && !sample.empty(); ++range) {
    const SortEntry& candidate = sample[range * sample.size() / ranges];
    if (splitters_.empty() || order.less(splitters_.back().row, candidate.row)) {
      splitters_.push_back(candidate);
      first_bucket_.push_back(first_bucket_.back() + 1);
    } else {
      first_bucket_.back() = first_bucket_[splitters_.size() - 1] + 2;
    }
  }
  first_bucket_.push_back(first_bucket_.back() + 1);
  if (!order.by_digits() || splitters_.empty()) return;
  root_ = build_node(0, splitters_.size(), 0);
  index_root();
}

bool Splitters::holds_one_key(std::size_t bucket) const { return !std::ranges::binary_search(first_bucket_, bucket); }

Splitters::Node Splitters::build_node(std::size_t first, std::size_t last, std::size_t depth) {
  order_.load_digits(std::span(splitters_).subspan(first, last - first), depth);
  const auto begin = static_cast<std::uint32_t>(edges_.size());
  for (std::size_t rank = first; rank <= last; ++rank) {
    if (rank != first && rank != last && splitters_[rank].digit == splitters_[rank - 1].digit) continue;
    digits_.push_back(rank != last ? splitters_[rank].digit : 0);
    edges_.push_back({static_cast<std::uint32_t>(rank), first_bucket_[rank], {}});
  }
  const Node node{begin, static_cast<std::uint32_t>(edges_.size() - 1)};
  for (std::size_t edge = node.begin; edge < node.end && depth + 1 < max_depth; ++edge) {
    if (order_.digit_count(splitters_[edges_[edge].rank].row) == depth + 1) continue;
    const Node child = build_node(edges_[edge].rank, edges_[edge + 1].rank, depth + 1);
    edges_[edge].child = child;
  }
  return node;
}

void Splitters::index_root() {
  const std::uint64_t range = digits_[root_.end - 1] - digits_.front();
  const auto cell_bits = static_cast<unsigned>(std::bit_width(root_.end * tuning::cells_per_splitter - 1));
  cell_shift_ = std::max(static_cast<unsigned>(std::bit_width(range)), cell_bits) - cell_bits;
  cells_.resize((range >> cell_shift_) + 2);
  std::size_t cell = 0;
  for (std::uint16_t edge = 0; edge < root_.end; ++edge) {
    for (; cell <= cell_of(digits_[edge]); ++cell) cells_[cell] = edge;
  }
  cells_.back() = static_cast<std::uint16_t>(root_.end);
}

std::size_t Splitters::cell_of(std::uint64_t digit) const {
  return std::min((std::max(digit, digits_.front()) - digits_.front()) >> cell_shift_, cells_.size() - 2);
}

// The first edge whose digit is not below `digit`.
std::uint32_t Splitters::find_edge(Node node, std::uint64_t digit) const {
  std::uint32_t edge = node.begin;
  for (std::uint32_t left = node.end - node.begin; left != 0; left /= 2) {
    edge += (left - left / 2) * std::uint32_t{digits_[edge + (left - 1) / 2] < digit};
  }
  return edge;
}

void Splitters::classify(Rows rows, std::size_t row_size, std::uint32_t* buckets) const {
  std::array<SortEntry, batch> storage;
  for (std::size_t first = 0; first < rows.count; first += batch) {
    const std::span entries(storage.data(), std::min(batch, rows.count - first));
    for (std::size_t i = 0; i < entries.size(); ++i) entries[i].row = rows.data + (first + i) * row_size;
    if (!edges_.empty()) {
      classify_by_digits(entries, buckets + first);
      continue;
    }
    if (splitters_.empty()) {
      std::fill_n(buckets + first, entries.size(), 0);
      continue;
    }
    order_.rank(entries, splitters_);
    for (std::size_t i = 0; i < entries.size(); ++i) buckets[first + i] = bucket_of(entries[i].digit, entries[i].row);
  }
}

// Takes the whole batch down the trie a level at a time. Entries that are still tied with a splitter move to the front.
void Splitters::classify_by_digits(std::span<SortEntry> entries, std::uint32_t* buckets) const {
  std::array<std::uint16_t, batch> origins;
  std::array<Node, batch> nodes;
  std::size_t tied = 0;
  const auto step = [&](SortEntry entry, std::uint16_t origin, Node node, std::size_t depth) {
    const std::uint32_t edge = find_edge(node, entry.digit);
    buckets[origin] = edges_[edge].bucket;
    if (edge == node.end || digits_[edge] != entry.digit) return;
    if (edges_[edge].child.end == 0) {
      buckets[origin] = bucket_at_leaf(edge, entry.row, depth);
      return;
    }
    entries[tied] = entry;
    origins[tied] = origin;
    nodes[tied++] = edges_[edge].child;
  };

  order_.load_digits(entries, 0);
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const std::size_t cell = cell_of(entries[i].digit);
    step(entries[i], static_cast<std::uint16_t>(i), {cells_[cell], cells_[cell + 1]}, 0);
  }
  for (std::size_t depth = 1; tied != 0; ++depth) {
    const std::size_t count = std::exchange(tied, 0);
    order_.load_digits(entries.first(count), depth);
    for (std::size_t i = 0; i < count; ++i) step(entries[i], origins[i], nodes[i], depth);
  }
}

std::uint32_t Splitters::bucket_at_leaf(std::uint32_t edge, const std::byte* row, std::size_t depth) const {
  const std::size_t rank = edges_[edge].rank;
  if (depth + 1 < max_depth) return first_bucket_[rank + 1] - 1;  // The row equals the splitter.
  const auto tied = std::span(splitters_).subspan(rank, edges_[edge + 1].rank - rank);
  const auto above =
      std::ranges::partition_point(tied, [&](const SortEntry& entry) { return order_.less(entry.row, row); });
  return bucket_of(rank + static_cast<std::size_t>(above - tied.begin()), row);
}

std::uint32_t Splitters::bucket_of(std::size_t rank, const std::byte* row) const {
  const bool has_own = first_bucket_[rank + 1] - first_bucket_[rank] == 2;
  return first_bucket_[rank] + (has_own && !order_.less(row, splitters_[rank].row) ? 1 : 0);
}

}  // namespace octad::detail
