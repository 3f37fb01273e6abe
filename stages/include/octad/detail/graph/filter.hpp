#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace octad::detail::graph {

/// A worker runs this many executions side by side, with their items interleaved, so that the compiler can turn a
/// filter's scalar body into vector code. They fill AVX2's registers with floats.
inline constexpr std::size_t vector_lanes = 8;

struct Rates {
  /// Braces take any integer for it.
  struct Count {
    constexpr Count() = default;
    template <std::convertible_to<std::int64_t> Integer>
      requires(!std::floating_point<Integer>)
    // NOLINTNEXTLINE(google-explicit-constructor)
    constexpr Count(Integer items) : value(static_cast<std::int64_t>(items)), given(true) {}

    std::int64_t value = 0;
    bool given = false;
  };

  [[nodiscard]] constexpr std::int64_t window() const { return peek.given ? peek.value : pop.value; }

  Count pop{};
  Count peek{};
  Count push{};
};

/// A filter without its types.
class Filter {
 public:
  struct Array {
    std::size_t offset;  ///< Of its std::span among the parameters.
    std::vector<std::byte> items;
  };

  Filter() = default;
  Filter(const Filter&) = delete;
  Filter& operator=(const Filter&) = delete;
  virtual ~Filter() = default;

  // Each runs `count` firings in a row. The two buffers do not overlap.

  /// Without state, in one execution.
  virtual void fire(const std::byte* input, std::byte* output, std::size_t count) const = 0;
  /// Without state, in `vector_lanes` executions.
  virtual void fire_in_lanes(const std::byte* input, std::byte* output, std::size_t count) const = 0;
  /// With state, in one of so many interleaved executions.
  virtual void fire_in_order(const std::byte* input, std::byte* output, std::size_t count, std::byte* state,
                             std::size_t lanes) const = 0;
  /// In one execution. Throws if the body does not keep to its rates.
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
