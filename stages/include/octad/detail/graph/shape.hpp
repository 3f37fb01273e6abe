#pragma once

#include <memory>
#include <octad/detail/graph/filter.hpp>
#include <octad/stream_options.hpp>
#include <span>
#include <type_traits>
#include <vector>

namespace octad::detail::graph {

struct Duplicate {};

struct RoundRobin {
  std::vector<std::size_t> weights;  ///< One weight for each branch, or a single weight for all.
};

struct Splitter {
  // NOLINTBEGIN(google-explicit-constructor)
  Splitter(Duplicate /*each*/) : duplicates(true), turns{{1}} {}
  Splitter(RoundRobin in_turn) : duplicates(false), turns(std::move(in_turn)) {}
  // NOLINTEND(google-explicit-constructor)

  bool duplicates;
  RoundRobin turns;
};

/// A graph with its item types erased, as a list of elements in the order in which they were written. A list needs no
/// recursion, so deep nesting cannot overflow the stack.
class Shape {
 public:
  struct Element {
    enum class Kind { filter, duplicate, split, branch, join };

    Kind kind;
    std::shared_ptr<const Filter> filter{};
    /// A `branch` element starts a branch, and holds that branch's weights at the splitter and at the joiner.
    std::size_t split_weight = 0;
    std::size_t join_weight = 0;
  };

  /// Makes the identity graph, which has no elements.
  explicit Shape(std::size_t item_bytes) : in_bytes_(item_bytes), out_bytes_(item_bytes) {}
  explicit Shape(std::shared_ptr<const Filter> filter);
  Shape(const Splitter& splitter, const RoundRobin& joiner, std::span<const Shape* const> branches);

  void append(const Shape& next);

  [[nodiscard]] std::span<const Element> elements() const { return elements_; }
  [[nodiscard]] std::size_t in_bytes() const { return in_bytes_; }
  [[nodiscard]] std::size_t out_bytes() const { return out_bytes_; }
  [[nodiscard]] stream::Schedule schedule() const;

 private:
  std::vector<Element> elements_;
  std::size_t in_bytes_ = 0;
  std::size_t out_bytes_ = 0;
};

/// Checks that the item types of a pipeline's stages match, and names the last stage's `Out`.
template <class Last, class... None>
struct PipelineTypes {
  using Out = typename Last::Out;
};

template <class First, class Second, class... Rest>
struct PipelineTypes<First, Second, Rest...> : PipelineTypes<Second, Rest...> {
  static_assert(std::is_same_v<typename First::Out, typename Second::In>,
                "octad: in a pipeline, each stage's In must be the Out of the one before");
};

}  // namespace octad::detail::graph
