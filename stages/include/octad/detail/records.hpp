// How the typed kernels and the compiled stages hand records to each other. A record is a `Pair`, of which the stages
// know little more than the size.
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
inline constexpr std::size_t max_record_alignment = 64;

/// Records that lie side by side.
struct Records {
  const std::byte* data = nullptr;
  std::size_t count = 0;

  template <class Record>
  [[nodiscard]] std::span<const Record> as() const {
    return {reinterpret_cast<const Record*>(data), count};
  }
};

/// The free middle of a buffer. Records grow up from its start and their strings down from its end, so a buffer holds
/// all that its records point at.
struct Room {
  std::byte* records = nullptr;
  std::byte* strings = nullptr;

  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(strings - records); }
};

/// Where a kernel's records come from, a piece at a time. A piece lasts until the one after the next is taken.
class Inlet {
 public:
  /// Returns the next piece, which is empty at the end.
  virtual Records next() = 0;

 protected:
  ~Inlet() = default;
};

/// Where a kernel's records go.
class Outlet {
 public:
  /// Passes on what has been written, and opens a `room` of at least `bytes`. Returns false if the job has stopped. For
  /// `emit`, this is the call in which a full batch is aggregated and partitioned.
  virtual bool flush_and_reserve(std::size_t bytes) = 0;

  Room room;

 protected:
  ~Outlet() = default;
};

template <class Key, class Value>
[[gnu::always_inline]] inline std::size_t record_bytes(const Pair<Key, Value>& record) {
  return sizeof record + string_bytes(record.key) + string_bytes(record.value);
}

/// Puts a record and its strings in a room that is known to be large enough.
template <class Record>
[[gnu::always_inline]] inline void place(std::byte*& records, std::byte*& strings, Record&& record) {
  auto* const placed = ::new (records) std::remove_cvref_t<Record>(std::forward<Record>(record));
  records += sizeof *placed;
  own_strings(placed->key, strings);
  own_strings(placed->value, strings);
}

[[gnu::always_inline]] inline void append_to(Outlet& outlet, const auto& record) {
  if (const std::size_t bytes = record_bytes(record); outlet.room.size() < bytes) [[unlikely]] {
    outlet.flush_and_reserve(bytes);
  }
  prefetch(outlet.room.records, 512);
  place(outlet.room.records, outlet.room.strings, record);
}

/// Writes to an outlet, with its room in registers.
class Appender {
 public:
  explicit Appender(Outlet& outlet) : outlet_(outlet) { load_room(); }
  Appender(const Appender&) = delete;
  Appender& operator=(const Appender&) = delete;
  [[gnu::always_inline]] ~Appender() { store_room(); }

  template <class Record>
  [[gnu::always_inline]] void append(Record&& record) {
    if (!fits(record)) [[unlikely]] {
      if (!flush_for(record)) return;
    }
    put(std::forward<Record>(record));
  }

  // These are the steps of `append`, for a caller that has something to do between them.
  [[nodiscard, gnu::always_inline]] bool fits(const auto& record) const {
    return record_bytes(record) <= static_cast<std::size_t>(strings_ - records_);
  }
  [[gnu::always_inline]] bool flush_for(const auto& record) {
    store_room();
    const bool made = outlet_.flush_and_reserve(record_bytes(record));
    load_room();
    return made;
  }
  template <class Record>
  [[gnu::always_inline]] void put(Record&& record) {
    place(records_, strings_, std::forward<Record>(record));
  }

 private:
  // The pointers are copied one at a time, since g++ keeps a struct that is copied whole in memory.
  [[gnu::always_inline]] void load_room() {
    records_ = outlet_.room.records;
    strings_ = outlet_.room.strings;
  }
  [[gnu::always_inline]] void store_room() {
    outlet_.room.records = records_;
    // Without the fence, g++ packs both pointers into a vector after every record.
    std::atomic_signal_fence(std::memory_order_release);
    outlet_.room.strings = strings_;
  }

  // The two pointers lie apart, or g++ would load both as one vector, which stalls on the last store to either.
  std::byte* records_ = nullptr;
  Outlet& outlet_;
  std::byte* strings_ = nullptr;
};

/// What the stages need to know of a record's type.
struct RecordType {
  std::size_t size = 0;
  std::size_t alignment = 1;
  /// Whether the records can be copied as bytes.
  bool stageable = true;
  /// Appends records with their strings. It is null if they have no strings, as are the next three.
  void (*copy)(Records, Outlet&) = nullptr;
  /// Points records at strings that have moved.
  void (*relocate)(std::byte* records, std::size_t count, std::uintptr_t distance) = nullptr;
  /// These two write records for the disk and read them back. `pack` returns the end of what it wrote.
  char* (*pack)(Records, char* out) = nullptr;
  void (*unpack)(const char* in, std::byte* records, std::size_t count) = nullptr;
  /// Null for records that are stageable.
  void (*destroy)(Records) = nullptr;
};

template <class Key, class Value>
constexpr RecordType record_type() {
  using Record = Pair<Key, Value>;
  RecordType type{.size = sizeof(Record), .alignment = alignof(Record), .stageable = is_value<Value>};
  if constexpr (!is_value<Value>) {
    type.destroy = [](Records records) {
      for (const Record& record : records.as<Record>()) record.~Record();
    };
  } else if constexpr (has_strings<Key> || has_strings<Value>) {
    type.copy = [](Records records, Outlet& outlet) {
      Appender out(outlet);
      for (const Record& record : records.as<Record>()) out.append(record);
    };
    type.relocate = [](std::byte* records, std::size_t count, std::uintptr_t distance) {
      for (Record& record : std::span(reinterpret_cast<Record*>(records), count)) {
        move_strings(record.key, distance);
        move_strings(record.value, distance);
      }
    };
    type.pack = [](Records records, char* out) {
      for (const Record& record : records.as<Record>()) {
        detail::pack(record.key, out);
        detail::pack(record.value, out);
      }
      return out;
    };
    type.unpack = [](const char* in, std::byte* records, std::size_t count) {
      for (Record& record : std::span(reinterpret_cast<Record*>(records), count)) {
        detail::unpack(record.key, in);
        detail::unpack(record.value, in);
      }
    };
  }
  return type;
}

}  // namespace octad::detail
