#pragma once

#include <cstddef>
#include <cstdint>
#include <octad/detail/row_order.hpp>
#include <octad/detail/rows.hpp>
#include <span>
#include <vector>

namespace octad::detail {

/// Cuts an order into buckets of like size, by a sample. As in IPS⁴o, a key that would fill a bucket gets one of its
/// own, which needs no sorting.
class Splitters {
 public:
  /// `sample` is sorted, and its rows must outlive this.
  Splitters(const RowOrder& order, std::span<const SortEntry> sample, std::size_t ranges);

  /// How many rows to sample among `rows`.
  static std::size_t sample_size(std::size_t rows, std::size_t ranges);

  [[nodiscard]] std::size_t buckets() const { return first_bucket_.back(); }
  [[nodiscard]] bool holds_one_key(std::size_t bucket) const;

  void classify(Rows rows, std::size_t row_size, std::uint32_t* buckets) const;

 private:
  /// The splitters' digits form a trie, so that a long common prefix is looked at once. A node is a span of edges,
  /// sorted by digit, and one more that holds only the rank past them.
  struct Node {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;
  };
  struct Edge {
    std::uint32_t rank = 0;    ///< Splitters below it.
    std::uint32_t bucket = 0;  ///< Of the rows between it and the edge before.
    Node child;                ///< Empty where the key ends, or the trie does.
  };
  static constexpr std::size_t batch = 256;
  static constexpr std::size_t max_depth = 32;

  Node build_node(std::size_t first, std::size_t last, std::size_t depth);
  void index_root();
  [[nodiscard]] std::size_t cell_of(std::uint64_t digit) const;
  [[nodiscard]] std::uint32_t find_edge(Node node, std::uint64_t digit) const;

  void classify_by_digits(std::span<SortEntry> entries, std::uint32_t* buckets) const;
  [[nodiscard]] std::uint32_t bucket_at_leaf(std::uint32_t edge, const std::byte* row, std::size_t depth) const;
  [[nodiscard]] std::uint32_t bucket_of(std::size_t rank, const std::byte* row) const;

  const RowOrder& order_;
  std::vector<SortEntry> splitters_;
  /// For each rank, and one past the last. A rank has two buckets if its splitter has its own.
  std::vector<std::uint32_t> first_bucket_;
  std::vector<std::uint64_t> digits_;  // Of each edge.
  std::vector<Edge> edges_;
  Node root_;
  /// The first edge of the root in each equal step of its digits' range. Most steps hold none, and need no search.
  std::vector<std::uint16_t> cells_;
  unsigned cell_shift_ = 0;
};

}  // namespace octad::detail
