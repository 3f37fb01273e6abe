// How typed kernels and the compiled stages hand rows to each other. A row is a `Pair`; the stages know its size.
#pragma once

#include <atomic>
#include <cstddef>
#include <new>
#include <octad/detail/fields.hpp>
#include <octad/detail/packing.hpp>
#include <octad/pair.hpp>
#include <span>

namespace octad::detail {

/// Buffers are aligned to this.
inline constexpr std::size_t max_row_alignment = 64;

struct Rows {
  const std::byte* data = nullptr;
  std::size_t count = 0;

  template <class Row>
  [[nodiscard]] std::span<const Row> as() const {
    return {reinterpret_cast<const Row*>(data), count};
  }
};

/// The free middle of a buffer. Rows grow up from its start and their strings down from its end, so a buffer holds
/// all that its rows point at.
struct Room {
  std::byte* rows = nullptr;
  std::byte* strings = nullptr;

  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(strings - rows); }
};

/// Where a kernel's rows come from, a piece at a time. A piece lasts until the one after the next is taken.
class Inlet {
 public:
  /// Empty at the end.
  virtual Rows next() = 0;

 protected:
  ~Inlet() = default;
};

/// Where a kernel's rows go.
class Outlet {
 public:
  /// Passes on what has been written, and opens a `room` of at least `bytes`. False: the job has stopped.
  virtual bool flush_and_reserve(std::size_t bytes) = 0;

  Room room;

 protected:
  ~Outlet() = default;
};

template <class Key, class Value>
[[gnu::always_inline]] inline std::size_t row_bytes(const Pair<Key, Value>& row) {
  return sizeof row + string_bytes(row.key) + string_bytes(row.value);
}

/// Puts a row and its strings in a room that is known to be large enough.
template <class Row>
[[gnu::always_inline]] inline void place(std::byte*& rows, std::byte*& strings, Row&& row) {
  auto* const placed = ::new (rows) std::remove_cvref_t<Row>(std::forward<Row>(row));
  rows += sizeof *placed;
  own_strings(placed->key, strings);
  own_strings(placed->value, strings);
}

/// Writes to an outlet, with its room in registers.
class Appender {
 public:
  explicit Appender(Outlet& outlet) : outlet_(outlet) { load_room(); }
  Appender(const Appender&) = delete;
  Appender& operator=(const Appender&) = delete;
  [[gnu::always_inline]] ~Appender() { store_room(); }

  template <class Row>
  [[gnu::always_inline]] void append(Row&& row) {
    if (!fits(row)) [[unlikely]] {
      if (!flush_for(row)) return;
    }
    put(std::forward<Row>(row));
  }

  // The steps of that.
  [[nodiscard, gnu::always_inline]] bool fits(const auto& row) const {
    return row_bytes(row) <= static_cast<std::size_t>(strings_ - rows_);
  }
  [[gnu::always_inline]] bool flush_for(const auto& row) {
    store_room();
    const bool made = outlet_.flush_and_reserve(row_bytes(row));
    load_room();
    return made;
  }
  template <class Row>
  [[gnu::always_inline]] void put(Row&& row) {
    place(rows_, strings_, std::forward<Row>(row));
  }

 private:
  // One pointer at a time: g++ leaves a struct that is copied whole in memory.
  [[gnu::always_inline]] void load_room() {
    rows_ = outlet_.room.rows;
    strings_ = outlet_.room.strings;
  }
  [[gnu::always_inline]] void store_room() {
    outlet_.room.rows = rows_;
    std::atomic_signal_fence(std::memory_order_release);  // Or g++ packs them into a vector after every row.
    outlet_.room.strings = strings_;
  }

  // Apart, or g++ loads both as one vector, which stalls on the last store to one of them.
  std::byte* rows_ = nullptr;
  Outlet& outlet_;
  std::byte* strings_ = nullptr;
};

/// What the stages need to know of a row's type.
struct RowType {
  std::size_t size = 0;
  std::size_t alignment = 1;
  /// Its rows are plain bytes that can be staged.
  bool stageable = true;
  /// Appends rows with their strings. None if there are no strings.
  void (*copy)(Rows, Outlet&) = nullptr;
  /// Points rows at strings that have moved. None if there are no strings.
  void (*relocate)(std::byte* rows, std::size_t count, std::uintptr_t distance) = nullptr;
  /// For the disk. `pack` returns the end of what it wrote. None if there are no strings.
  char* (*pack)(Rows, char* out) = nullptr;
  void (*unpack)(const char* in, std::byte* rows, std::size_t count) = nullptr;
  /// None for rows that are stageable.
  void (*destroy)(Rows) = nullptr;
};

template <class Key, class Value>
constexpr RowType row_type() {
  using Row = Pair<Key, Value>;
  RowType type{.size = sizeof(Row), .alignment = alignof(Row), .stageable = is_value<Value>};
  if constexpr (!is_value<Value>) {
    type.destroy = [](Rows rows) {
      for (const Row& row : rows.as<Row>()) row.~Row();
    };
  } else if constexpr (has_strings<Key> || has_strings<Value>) {
    type.copy = [](Rows rows, Outlet& outlet) {
      Appender out(outlet);
      for (const Row& row : rows.as<Row>()) out.append(row);
    };
    type.relocate = [](std::byte* rows, std::size_t count, std::uintptr_t distance) {
      for (Row& row : std::span(reinterpret_cast<Row*>(rows), count)) {
        move_strings(row.key, distance);
        move_strings(row.value, distance);
      }
    };
    type.pack = [](Rows rows, char* out) {
      for (const Row& row : rows.as<Row>()) {
        detail::pack(row.key, out);
        detail::pack(row.value, out);
      }
      return out;
    };
    type.unpack = [](const char* in, std::byte* rows, std::size_t count) {
      for (Row& row : std::span(reinterpret_cast<Row*>(rows), count)) {
        detail::unpack(row.key, in);
        detail::unpack(row.value, in);
      }
    };
  }
  return type;
}

}  // namespace octad::detail
