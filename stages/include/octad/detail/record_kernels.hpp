#pragma once

#include <octad/detail/kernels.hpp>

namespace octad::detail {

/// Puts a record in a bucket's room, which must be large enough.
template <class Key, class Value>
[[gnu::always_inline]] inline void place_in(Room& room, const Pair<Key, Value>& record) {
  // This fetches up to the end of the next record. Any further, and L1 would need two lines for each room.
  prefetch(room.records, 2 * sizeof record - 1);
  if constexpr (sizeof record > 64) prefetch(room.records, sizeof record + 63);
  if constexpr (has_strings<Key> || has_strings<Value>) prefetch(room.strings, -std::size_t{96});
  place(room.records, room.strings, record);
}

/// The kernels that depend on Key and Value alone, so that jobs with the same types share them.
template <class Record>
class RecordKernels : public Kernels {
 public:
  [[nodiscard]] const RecordOrder& order() const final { return order_; }

  void measure(Records records, const std::uint32_t* buckets, std::size_t* bytes) const final {
    for (const Record& record : records.as<Record>()) bytes[*buckets++] += record_bytes(record) - sizeof record;
  }

  void scatter(Records records, const std::uint32_t* buckets, Room* rooms) const final {
    for (const Record& record : records.as<Record>()) place_in(rooms[*buckets++], record);
  }

  void append_by_label(Records records, const std::uint32_t* buckets, Outlet* const* outlets) const final {
    for (const Record& record : records.as<Record>()) append_to(*outlets[*buckets++], record);
  }

 private:
  struct KeyOfRecord {
    const auto& operator()(const Record& record) const { return record.key; }
  };

  decltype(order_by_key<Record>(KeyOfRecord{})) order_;
};

}  // namespace octad::detail
