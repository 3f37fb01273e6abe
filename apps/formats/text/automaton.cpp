#include "formats/text/automaton.hpp"

#include <algorithm>
#include <deque>
#include <octad/error.hpp>

#include "formats/text/memory_bound.hpp"

namespace octad::apps {

namespace {

constexpr std::uint32_t matched = 0;
constexpr std::size_t most_nodes = (std::size_t{1} << Automaton::child_bits) - (std::size_t{1} << 21);
/// An automaton that cannot give each state a row has this many bytes of rows.
constexpr std::size_t some_rows_bytes = std::size_t{2} << 20;

/// Gives each byte of the patterns a class, and returns the number of classes. All other bytes share class 0.
std::uint32_t classify(std::span<const std::string_view> patterns, bool ignore_case,
                       std::array<std::uint16_t, 256>& classes) {
  std::uint16_t count = 1;
  for (const std::string_view pattern : patterns) {
    for (const char letter : pattern) {
      const auto byte = static_cast<unsigned char>(letter);
      if (classes[byte] != 0) continue;
      if (ignore_case && (byte | ' ') >= 'a' && (byte | ' ') <= 'z') classes[byte ^ ' '] = count;
      classes[byte] = count++;
    }
  }
  return count;
}

std::uint32_t class_of(std::uint64_t node) { return node & ((1U << Automaton::class_bits) - 1); }
std::uint32_t first_child_of(std::uint64_t node) {
  return node >> Automaton::class_bits & ((1U << Automaton::child_bits) - 1);
}
std::uint32_t suffix_of(std::uint64_t node) {
  return static_cast<std::uint32_t>(node >> (Automaton::class_bits + Automaton::child_bits));
}

/// Makes the states in breadth-first order, straight from the sorted patterns, with no tree in between.
class Builder {
 public:
  Builder(Automaton& automaton, std::span<const std::string_view> patterns, std::uint32_t width)
      : made_(automaton), patterns_(patterns.begin(), patterns.end()), width_(width) {}

  void build(std::size_t memory) {
    const std::size_t count = sort_and_count_prefixes();
    if (count > most_nodes) throw Error("the patterns are too long");
    if (count * sizeof(std::uint64_t) > memory) throw Error("the patterns would take " + beyond_memory(memory));
    const std::size_t row_bytes = width_ * sizeof(std::uint32_t);
    const bool all_rows = count * width_ < most_nodes && count * row_bytes <= memory / 4;
    rows_ = all_rows ? count : std::min(count, some_rows_bytes / row_bytes);
    made_.moves.assign((rows_ + 1) * width_, made_.start = width_);
    std::fill_n(made_.moves.begin(), width_, matched);
    made_.nodes.reserve(count + 1);
    add_node(0, made_.start, {patterns_, 0});
    for (std::size_t node = 0; !unexpanded_.empty(); ++node, unexpanded_.pop_front()) expand(node, unexpanded_.front());
    made_.nodes.push_back(made_.nodes.size() << Automaton::class_bits);
    if (rows_ == count) made_.nodes = std::vector<std::uint64_t>(1);
  }

 private:
  /// The patterns that start with a node's prefix, and the length of that.
  struct Subtree {
    std::span<const std::string_view> patterns;
    std::size_t depth;
  };

  [[nodiscard]] std::uint32_t class_of_byte(char byte) const { return made_.classes[static_cast<unsigned char>(byte)]; }

  std::size_t sort_and_count_prefixes() {
    const auto by_class = [this](char byte) { return class_of_byte(byte); };
    std::ranges::sort(patterns_, [&](std::string_view a, std::string_view b) {
      return std::ranges::lexicographical_compare(a, b, {}, by_class, by_class);
    });
    std::size_t count = 1;
    std::string_view previous;
    for (const std::string_view pattern : patterns_) {
      count += static_cast<std::size_t>(pattern.end() -
                                        std::ranges::mismatch(pattern, previous, {}, by_class, by_class).in1);
      previous = pattern;
    }
    return count;
  }

  // A node that is a match has that for its suffix, and no children.
  void add_node(std::uint32_t byte_class, std::uint32_t suffix, Subtree subtree) {
    made_.nodes.push_back(byte_class | std::uint64_t{suffix} << (Automaton::class_bits + Automaton::child_bits));
    unexpanded_.push_back(suffix != matched ? subtree : Subtree{});
  }

  void expand(std::size_t node, Subtree subtree) {
    made_.nodes[node] |= made_.nodes.size() << Automaton::class_bits;
    const std::uint32_t suffix = suffix_of(made_.nodes[node]);
    std::uint32_t* const row = node < rows_ ? &made_.moves[(node + 1) * width_] : nullptr;
    if (row != nullptr && node != 0) std::copy_n(&made_.moves[suffix], width_, row);
    for (auto [rest, depth] = subtree; !rest.empty();) {
      const std::uint32_t byte_class = class_of_byte(rest.front()[depth]);
      const auto end = std::ranges::partition_point(
          rest, [&, at = depth](std::string_view pattern) { return class_of_byte(pattern[at]) == byte_class; });
      const std::uint32_t inherited = node == 0 ? made_.start : made_.step(suffix, byte_class);
      const bool is_match = inherited == matched || rest.front().size() == depth + 1;
      const std::size_t child = made_.nodes.size();
      const std::size_t state = child < rows_ ? (child + 1) * width_ : made_.moves.size() + child;
      if (row != nullptr) row[byte_class] = is_match ? matched : static_cast<std::uint32_t>(state);
      add_node(byte_class, is_match ? matched : inherited, {{rest.begin(), end}, depth + 1});
      rest = {end, rest.end()};
    }
  }

  Automaton& made_;
  std::vector<std::string_view> patterns_;
  std::uint32_t width_;
  std::size_t rows_ = 0;
  std::deque<Subtree> unexpanded_;
};

}  // namespace

Automaton::Automaton(std::span<const std::string_view> patterns, bool ignore_case, std::size_t memory) {
  const std::uint32_t width = classify(patterns, ignore_case, classes);
  if (std::ranges::none_of(patterns, &std::string_view::empty)) {
    Builder(*this, patterns, width).build(memory);
  } else {
    moves.assign(width, matched);
    nodes.resize(1);
  }
}

// `PortableMatch` takes the same step, in the subset of C that devices run.
std::uint32_t Automaton::step(std::uint32_t state, std::uint32_t byte_class) const {
  const auto first_node = static_cast<std::uint32_t>(moves.size());
  for (; state >= first_node; state = suffix_of(nodes[state - first_node])) {
    const std::uint32_t end = first_child_of(nodes[state - first_node + 1]);
    for (std::uint32_t child = first_child_of(nodes[state - first_node]); child < end; ++child) {
      if (class_of(nodes[child]) == byte_class)
        return suffix_of(nodes[child]) != matched ? first_node + child : matched;
    }
  }
  return moves[state + byte_class];
}

}  // namespace octad::apps
