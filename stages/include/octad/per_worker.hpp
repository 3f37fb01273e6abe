// State that each worker keeps to itself, such as a scratch buffer or a partial count.
//
//     octad::PerWorker<std::size_t> found(runtime);
//     octad::parallel_for(runtime, n, [&](std::size_t i) { found.get() += matches(i); });
//     const auto total = std::accumulate(found.begin(), found.end(), std::size_t{0});
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <iterator>
#include <memory>
#include <octad/detail/out_of_memory.hpp>
#include <octad/runtime.hpp>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace octad {

namespace detail {

/// The number of the worker that this thread is. Throws if it is none of the runtime's.
unsigned worker_number(Runtime& runtime);

}  // namespace detail

/// A `T` for each worker, made on first use, on cache lines of its own.
template <class T>
class PerWorker {
  // Processors fetch lines in pairs.
  struct alignas(std::max<std::size_t>(alignof(T), 128)) Padded {
    T value;
  };
  using Slot = std::unique_ptr<Padded>;

  template <class Value>
  class Iterator {
   public:
    using iterator_category = std::forward_iterator_tag;
    using value_type = T;
    using difference_type = std::ptrdiff_t;
    using pointer = Value*;
    using reference = Value&;

    Iterator() = default;
    explicit Iterator(std::span<const Slot> rest) : rest_(rest) {
      while (!rest_.empty() && !rest_.front()) rest_ = rest_.subspan(1);
    }

    Value& operator*() const { return rest_.front()->value; }
    Value* operator->() const { return std::addressof(**this); }
    Iterator& operator++() { return *this = Iterator(rest_.subspan(1)); }
    Iterator operator++(int) { return std::exchange(*this, Iterator(rest_.subspan(1))); }
    bool operator==(const Iterator& other) const { return rest_.size() == other.rest_.size(); }

   private:
    std::span<const Slot> rest_;
  };

 public:
  /// Each value starts as `T()`.
  explicit PerWorker(Runtime& runtime) : PerWorker(runtime, [] { return T(); }) {}
  /// Each value starts as `make()`, which workers may call at the same time.
  template <class Make>
  PerWorker(Runtime& runtime, Make make) : runtime_(&runtime) {
    detail::as_library([&] {
      slots_.resize(runtime.workers());
      make_ = [held = std::make_shared<Make>(std::move(make))]() -> T { return (*held)(); };
    });
  }

  /// This worker's value. It may be called inside any unit of the runtime, and throws elsewhere.
  T& get() {
    Slot& slot = slots_[detail::worker_number(*runtime_)];
    if (!slot) [[unlikely]]
      slot.reset(new Padded{make_()});  // NOLINT(modernize-make-unique): `T` need not be movable.
    return slot->value;
  }

  // These go over the values that have been made, once no worker is using them.
  [[nodiscard]] Iterator<T> begin() { return Iterator<T>(slots_); }
  [[nodiscard]] Iterator<T> end() { return {}; }
  [[nodiscard]] Iterator<const T> begin() const { return Iterator<const T>(slots_); }
  [[nodiscard]] Iterator<const T> end() const { return {}; }

 private:
  Runtime* runtime_;
  std::vector<Slot> slots_;
  std::function<T()> make_;
};

}  // namespace octad
