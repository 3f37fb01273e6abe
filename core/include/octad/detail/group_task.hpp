#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <new>
#include <type_traits>
#include <utility>

namespace octad::detail {

/// A function in a `TaskGroup`, as a value that is copied byte by byte. A small, trivial function is stored in it, and
/// any other on the heap. Exactly one copy must be run or dropped.
class GroupTask {
 public:
  GroupTask() = default;
  template <class Function>
  GroupTask(std::in_place_t /*unused*/, Function function) {
    if constexpr (std::is_trivially_copyable_v<Function> && sizeof(Function) <= sizeof(bytes_) &&
                  alignof(Function) <= alignof(void*)) {
      ::new (bytes_.data()) Function(std::move(function));
      end_ = [](void* bytes, bool run) { run ? void((*static_cast<Function*>(bytes))()) : void(); };
    } else {
      ::new (bytes_.data()) Function*(new Function(std::move(function)));
      end_ = [](void* bytes, bool run) {
        const std::unique_ptr<Function> owned(*static_cast<Function**>(bytes));
        if (run) static_cast<void>((*owned)());
      };
    }
  }

  void run() { end_(bytes_.data(), true); }
  void drop() { end_(bytes_.data(), false); }

 private:
  void (*end_)(void* bytes, bool run);
  std::array<std::byte, 5 * sizeof(void*)> bytes_;
};

/// Room for the state of a `TaskGroup`, which so needs no allocation.
struct alignas(std::max_align_t) GroupStorage {
  std::array<std::byte, 896> bytes;  // With some to spare for other versions of Boost.
};

}  // namespace octad::detail
