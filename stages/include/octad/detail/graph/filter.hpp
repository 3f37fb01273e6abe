#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace octad::detail::graph {

/// A worker runs this many executions side by side, one in each SIMD lane. Their items are interleaved, so that the
/// compiler can turn a filter's scalar body into vector code. Eight floats fill an AVX2 register.
inline constexpr std::size_t vector_lanes = 8;

/// The number of items that one firing of a filter consumes (pop), can read (peek) and produces (push).
struct Rates {
  /// One rate. It converts from any integer type, so that a braced initializer does not complain of narrowing.
  struct Count {
    constexpr Count() = default;
    template <std::convertible_to<std::int64_t> Integer>
      requires(!std::floating_point<Integer>)
    // NOLINTNEXTLINE(google-explicit-constructor)
    constexpr Count(Integer items) : value(static_cast<std::int64_t>(items)), given(true) {}

    std::int64_t value = 0;
    bool given = false;
  };

  /// The number of input items that one firing can read.
  [[nodiscard]] constexpr std::int64_t window() const { return peek.given ? peek.value : pop.value; }

  Count pop{};
  Count peek{};
  Count push{};
};

/// A filter with its item types erased, so that the scheduler and the executors need not be templates.
class Filter {
 public:
  /// The filter's own copy of an OCTAD_ARRAY parameter.
  struct Array {
    std::size_t offset;  ///< Where the array's std::span lies in `parameters`.
    std::vector<std::byte> items;
  };

  Filter() = default;
  Filter(const Filter&) = delete;
  Filter& operator=(const Filter&) = delete;
  virtual ~Filter() = default;

  // Each of the four `fire` functions runs `count` consecutive firings. The input and the output must not overlap.

  /// Fires a stateless filter in a single execution.
  virtual void fire(const std::byte* input, std::byte* output, std::size_t count) const = 0;
  /// Fires a stateless filter in `vector_lanes` interleaved executions at once.
  virtual void fire_in_lanes(const std::byte* input, std::byte* output, std::size_t count) const = 0;
  /// Fires a stateful filter in one of `lanes` interleaved executions, and updates `state`.
  virtual void fire_in_order(const std::byte* input, std::byte* output, std::size_t count, std::byte* state,
                             std::size_t lanes) const = 0;
  /// Fires any filter in a single execution, and throws if its body does not keep to its rates.
  virtual void fire_checked(const std::byte* input, std::byte* output, std::size_t count, std::byte* state) const = 0;

  [[nodiscard]] bool has_state() const { return !initial_state.empty(); }

  [[noreturn]] void fail_to_pop() const;
  [[noreturn]] void fail_to_peek(std::int64_t index, std::int64_t popped) const;
  [[noreturn]] void fail_to_push(std::int64_t items) const;

  std::string_view name;
  std::string_view text;
  Rates rates;
  std::size_t in_bytes = 0;
  std::size_t out_bytes = 0;
  std::vector<std::byte> initial_state;
  std::span<const std::byte> parameters;
  std::vector<Array> arrays;
};

}  // namespace octad::detail::graph
