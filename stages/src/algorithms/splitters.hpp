#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <octad/detail/record_order.hpp>
#include <octad/detail/records.hpp>
#include <span>
#include <vector>

namespace octad::detail {

/// Cuts an order into buckets of like size, by a sample. As in IPS⁴o, a key that would fill a bucket gets one of its
/// own, which needs no sorting.
class Splitters {
 public:
  /// `sample` is sorted, and its records must outlive this.
  Splitters(const RecordOrder& order, std::span<const SortEntry> sample, std::size_t ranges);

  /// How many records to sample among `records`.
  static std::size_t sample_size(std::size_t count, std::size_t ranges);

  [[nodiscard]] std::size_t buckets() const { return first_bucket_.back(); }
  [[nodiscard]] bool holds_one_key(std::size_t bucket) const;

  void classify(Records records, std::size_t record_size, std::uint32_t* buckets) const;

 private:
  /// The splitters' digits form a trie, so that a long common prefix is looked at once. A node is a span of edges,
  /// sorted by digit, and one more that holds only the rank past them.
  struct Node {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;
  };
  struct Edge {
    std::uint32_t rank = 0;  ///< The number of splitters below it.
    /// The bucket of the records between it and the edge before, and that of the records on it.
    std::array<std::uint32_t, 2> buckets{};
    bool settles = true;  ///< Whether the keys on it have no further digit.
    Node child{};         ///< The node for their next digit. It is empty where the trie ends.
  };
  static constexpr std::size_t batch = 256;
  /// The range of the root's digits, cut into cells that are equal on some scale. Keys that are evenly spread on it are
  /// found in one or two steps instead of ten.
  struct Guide {
    std::vector<std::uint32_t> first_edges;  // The first edge of each cell.
    unsigned cell_shift = 0;
    std::size_t first_step = 0;  // The first step of a binary search in the fullest cell.
  };

  static constexpr std::size_t interleaved = 8;  // So many searches of the root fit the registers.
  static constexpr std::size_t max_depth = 32;

  Node build_node(std::size_t first, std::size_t last, std::size_t depth);
  void build_guide();
  [[nodiscard]] Guide guide_on(auto scale) const;
  void search_root(std::span<const std::uint64_t> digits, std::uint32_t* edges, auto scale) const;
  void search(std::span<const SortEntry> entries, std::uint32_t* edges, std::uint32_t* spans) const;

  void classify_by_digits(Records records, std::size_t record_size, std::uint32_t* buckets) const;
  void classify_by_comparison(Records records, std::size_t record_size, std::uint32_t* buckets) const;
  void descend(std::span<SortEntry> entries, std::uint32_t* edges, std::uint32_t* buckets) const;
  [[nodiscard]] std::uint32_t bucket_past_trie(std::uint32_t edge, const std::byte* record) const;
  [[nodiscard]] std::uint32_t bucket_of(std::size_t rank, const std::byte* record) const;

  const RecordOrder& order_;
  std::vector<SortEntry> splitters_;
  /// The first bucket of each rank, and one past the last. A rank has two buckets if its splitter has one to itself.
  std::vector<std::uint32_t> first_bucket_;
  std::vector<std::uint64_t> digits_;  // The digit of each edge.
  std::vector<Edge> edges_;
  std::size_t second_depth_ = 1;
  Node root_;
  /// The root's digits, and then the greatest digit for as far as a search may look.
  std::vector<std::uint64_t> root_digits_;
  Guide guide_;
  // Whether the guide's scale is logarithmic, which suits sizes and counts that are mostly small.
  bool logarithmic_ = false;
  bool root_settles_ = true;        // Whether no record needs a second digit.
  bool edges_are_buckets_ = false;  // Whether, beyond that, no key has a bucket of its own.
};

}  // namespace octad::detail
