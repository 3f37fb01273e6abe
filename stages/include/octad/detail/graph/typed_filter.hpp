// The loops that a filter's body is compiled into.
#pragma once

#include <cstring>
#include <memory>
#include <octad/detail/graph/filter.hpp>
#include <tuple>
#include <type_traits>
#include <utility>

namespace octad::detail::graph {

template <class Body, class In, class Out>
concept FilterOf =
    requires { Body::octad_text; } && std::same_as<typename Body::In, In> && std::same_as<typename Body::Out, Out>;

template <class Item>
constexpr std::size_t item_bytes() {
  static_assert(std::is_arithmetic_v<Item> && !std::is_same_v<Item, bool> && sizeof(Item) <= sizeof(std::uint64_t),
                "octad: a stream's items must be integers, floats or doubles");
  return sizeof(Item);
}

template <class Body>
struct StateOf {
  struct Type {};
};
template <class Body>
  requires requires { typename Body::OctadState; }
struct StateOf<Body> {
  using Type = typename Body::OctadState;
};

template <class Body>
class TypedFilter : public Filter {
 public:
  explicit TypedFilter(const Body& body) : body_(body) {
    name = Body::octad_name;
    text = Body::octad_text;
    rates = body.octad_rates();
    in_bytes = item_bytes<In>();
    out_bytes = item_bytes<Out>();
    if constexpr (stateful) {
      const State first{};
      initial_state.resize(sizeof first);
      std::memcpy(initial_state.data(), &first, sizeof first);
    }
    if constexpr (!std::is_empty_v<Body>) parameters = std::as_bytes(std::span(&body_, 1));
    if constexpr (requires { body_.side_data(); })
      std::apply([this](auto&... spans) { (this->own(spans), ...); }, body_.side_data());
  }

  // GCC heeds `__restrict` only on the function that the rest is inlined into.
  [[gnu::flatten]] void fire(const std::byte* __restrict input, std::byte* __restrict output,
                             std::size_t count) const final {
    side_by_side<1>(input, output, count);
  }

  [[gnu::flatten]] void fire_in_lanes(const std::byte* __restrict input, std::byte* __restrict output,
                                      std::size_t count) const override {
    side_by_side<vector_lanes>(input, output, count);
  }

  void fire_in_order(const std::byte* input, std::byte* output, std::size_t count, std::byte* kept,
                     std::size_t lanes) const final {
    if constexpr (stateful) {
      const auto stride = static_cast<std::int64_t>(lanes);
      in_order(input, output, count, kept, stride, [stride, body = body_](const In* in, Out* out, State& state) {
        fire_once(body, in, out, stride, state);
      });
    }
  }

  void fire_checked(const std::byte* input, std::byte* output, std::size_t count, std::byte* kept) const final {
    in_order(input, output, count, kept, 1,
             [this](const In* in, Out* out, State& state) { check_once(in, out, state); });
  }

 protected:
  template <std::int64_t lanes>
  void side_by_side(const std::byte* input, std::byte* output, std::size_t count) const {
    if constexpr (!stateful) {
      const Body body = body_;
      const Rates own = body.octad_rates();
      // These tests never succeed, since the rates were checked when the graph was made. They tell GCC that the rates
      // are positive, which lets it vectorise around a body's loop that runs to one of them.
      if (own.pop.value < 1) return;
      if (own.window() < 1) return;
      if (own.push.value < 1) return;
      const auto* in = reinterpret_cast<const In*>(input);
      auto* out = reinterpret_cast<Out*>(output);
      for (State none; count != 0; --count, in += own.pop.value * lanes, out += own.push.value * lanes) {
#if !defined(__clang__) && !defined(__NVCC__)
#pragma GCC unroll 1  // Otherwise GCC would unroll this loop away before it could vectorise it.
#endif
        for (std::int64_t lane = 0; lane < lanes; ++lane) fire_once(body, in + lane, out + lane, lanes, none);
      }
    }
  }

 private:
  using In = typename Body::In;
  using Out = typename Body::Out;
  using State = typename StateOf<Body>::Type;
  static constexpr bool stateful = !std::is_empty_v<State>;
  static_assert(std::is_trivially_copyable_v<Body> && std::is_trivially_copyable_v<State>,
                "octad: a filter's parameters and state are copied as bytes; hold arrays as OCTAD_ARRAY");

  template <class Item>
  /// Copies an array parameter into the filter, and points the parameter at the copy.
  void own(std::span<const Item>& array) {
    const auto bytes = std::as_bytes(array);
    const auto offset = static_cast<std::size_t>(reinterpret_cast<const std::byte*>(&array) - parameters.data());
    arrays.push_back({offset, {bytes.begin(), bytes.end()}});
    array = {reinterpret_cast<const Item*>(arrays.back().items.data()), array.size()};
  }

  // The state is copied into a local variable for the length of the loop, so that it can stay in registers.
  void in_order(const std::byte* input, std::byte* output, std::size_t count, std::byte* kept, std::int64_t stride,
                auto fire_one) const {
    State state{};
    if constexpr (stateful) std::memcpy(&state, kept, sizeof state);
    const Rates own = body_.octad_rates();
    const auto* in = reinterpret_cast<const In*>(input);
    auto* out = reinterpret_cast<Out*>(output);
    for (; count != 0; --count, in += own.pop.value * stride, out += own.push.value * stride) fire_one(in, out, state);
    if constexpr (stateful) std::memcpy(kept, &state, sizeof state);
  }

  [[gnu::always_inline]] static void fire_once(const Body& body, const In* in, Out* out, std::int64_t stride,
                                               State& state) {
    auto pop = [&] { return *std::exchange(in, in + stride); };
    auto peek = [&](auto index) { return in[static_cast<std::int64_t>(index) * stride]; };
    auto push = [&](Out item) { *std::exchange(out, out + stride) = item; };
    body.octad_work(pop, peek, push, state);
  }

  void check_once(const In* in, Out* out, State& state) const {
    std::int64_t popped = 0;
    std::int64_t pushed = 0;
    auto pop = [&] {
      if (popped == rates.pop.value) fail_to_pop();
      return in[popped++];
    };
    auto peek = [&](auto index) {
      const auto ahead = static_cast<std::int64_t>(index);
      if (ahead < 0 || ahead >= rates.window() - popped) fail_to_peek(ahead, popped);
      return in[popped + ahead];
    };
    auto push = [&](Out item) {
      if (pushed == rates.push.value) fail_to_push(pushed + 1);
      out[pushed++] = item;
    };
    body_.octad_work(pop, peek, push, state);
    if (pushed != rates.push.value) fail_to_push(pushed);
  }

  Body body_;
};

#ifdef __x86_64__
/// A filter whose vector loop is compiled for AVX2. FMA stays off, so that it rounds as the other loops do.
template <class Body>
struct Avx2Filter final : TypedFilter<Body> {
  using TypedFilter<Body>::TypedFilter;

  [[gnu::flatten, gnu::target("avx2")]] void fire_in_lanes(const std::byte* __restrict input,
                                                           std::byte* __restrict output,
                                                           std::size_t count) const override {
    this->template side_by_side<vector_lanes>(input, output, count);
  }
};
#endif

template <class Body>
std::unique_ptr<const Filter> erase_type(const Body& body) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) return std::make_unique<Avx2Filter<Body>>(body);
#endif
  return std::make_unique<TypedFilter<Body>>(body);
}

}  // namespace octad::detail::graph
