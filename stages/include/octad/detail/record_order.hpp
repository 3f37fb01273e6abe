// The typed side of sorting. Records stay where they are while entries that point at them are put in order.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <octad/detail/keys.hpp>
#include <octad/detail/records.hpp>
#include <span>

namespace octad::detail {

struct SortEntry {
  std::uint64_t digit;  ///< A cached part of the record's key.
  const std::byte* record;
};

/// An order on records of one type. It is either by digits, or by comparison alone.
class RecordOrder {
 public:
  [[nodiscard]] virtual bool less(const std::byte* a, const std::byte* b) const = 0;
  [[nodiscard]] virtual bool by_digits() const = 0;
  /// How many of the records, from the first on, are in order, or in reverse order. There must be some.
  [[nodiscard]] virtual std::size_t run_length(Records records, bool reversed) const = 0;

  // An order by digits implements these four.
  [[nodiscard]] virtual bool has_one_digit() const { return false; }
  virtual void load_first_digits(Records /*records*/, std::uint64_t* /*digits*/) const {}
  virtual void load_digits(std::span<SortEntry> /*entries*/, std::size_t /*depth*/) const {}
  [[nodiscard]] virtual std::size_t digit_count(const std::byte* /*record*/) const { return 0; }

  // An order by comparison implements these two.
  /// Moves the entries below `pivot`, or not above it, to the front, keeping their order. Returns how many.
  virtual std::size_t split(std::span<SortEntry> /*entries*/, SortEntry* /*spare*/, const std::byte* /*pivot*/,
                            bool /*or_equal*/) const {
    return 0;
  }
  /// Sets each entry's digit to the number of `splitters`, which are sorted, below its record.
  virtual void rank(std::span<SortEntry> /*entries*/, std::span<const SortEntry> /*splitters*/) const {}

 protected:
  ~RecordOrder() = default;
};

template <class Record>
const Record& record_at(const std::byte* address) {
  return *reinterpret_cast<const Record*>(address);
}

template <class Record>
std::size_t run_length_in(const auto& order, Records records, bool reversed) {
  const std::size_t later = reversed ? 0 : sizeof(Record);
  const std::byte* pair = records.data;
  std::size_t length = 1;
  for (; length != records.count && !order.less(pair + later, pair + sizeof(Record) - later); ++length) {
    prefetch(pair, 4096);
    pair += sizeof(Record);
  }
  return length;
}

/// An order by a comparison. Neither of its loops branches on one, and neither leaves its arrays whatever `Less`
/// answers.
template <class Record, class Less>
class ComparisonOrder final : public RecordOrder {
 public:
  explicit ComparisonOrder(Less less = {}) : less_(std::move(less)) {}

  bool less(const std::byte* a, const std::byte* b) const override {
    return less_(record_at<Record>(a), record_at<Record>(b));
  }
  [[nodiscard]] bool by_digits() const override { return false; }
  [[nodiscard]] std::size_t run_length(Records records, bool reversed) const override {
    return run_length_in<Record>(*this, records, reversed);
  }

  std::size_t split(std::span<SortEntry> entries, SortEntry* spare, const std::byte* pivot,
                    bool or_equal) const override {
    std::size_t front = 0;
    std::size_t back = 0;
    for (const SortEntry entry : entries) {
      const bool to_front = or_equal ? !less(pivot, entry.record) : less(entry.record, pivot);
      entries[front] = spare[back] = entry;
      front += to_front ? 1 : 0;
      back += to_front ? 0 : 1;
    }
    std::copy_n(spare, back, entries.data() + front);
    return front;
  }

  void rank(std::span<SortEntry> entries, std::span<const SortEntry> splitters) const override {
    for (SortEntry& entry : entries) entry.digit = 0;
    // All the searches take each step together, so that they overlap.
    for (std::size_t left = splitters.size(); left != 0; left /= 2) {
      for (SortEntry& entry : entries) {
        entry.digit +=
            (left - left / 2) * std::size_t{less(splitters[entry.digit + (left - 1) / 2].record, entry.record)};
      }
    }
  }

 private:
  mutable Less less_;
};

template <class Record, class KeyOf, bool Descending = false>
class DigitOrder final : public RecordOrder {
 public:
  explicit DigitOrder(KeyOf key_of = {}) : key_of_(std::move(key_of)) {}

  bool less(const std::byte* a, const std::byte* b) const override {
    return Descending ? key_less(key(b), key(a)) : key_less(key(a), key(b));
  }
  [[nodiscard]] bool by_digits() const override { return true; }
  [[nodiscard]] std::size_t run_length(Records records, bool reversed) const override {
    return run_length_in<Record>(*this, records, reversed);
  }

  [[nodiscard]] bool has_one_digit() const override {
    return Scalar<std::remove_cvref_t<std::invoke_result_t<KeyOf&, const Record&>>>;
  }
  void load_first_digits(Records records, std::uint64_t* digits) const override {
    for (const Record& record : records.as<Record>()) {
      prefetch(&record, 4096);
      *digits++ = key_digit(key_of_(record), 0) ^ flip;
    }
  }

  void load_digits(std::span<SortEntry> entries, std::size_t depth) const override {
    for (SortEntry& entry : entries) entry.digit = key_digit(key(entry.record), depth) ^ flip;
  }
  std::size_t digit_count(const std::byte* record) const override { return detail::digit_count(key(record)); }

 private:
  static constexpr std::uint64_t flip = Descending ? ~std::uint64_t{0} : 0;

  decltype(auto) key(const std::byte* record) const { return key_of_(record_at<Record>(record)); }

  mutable KeyOf key_of_;
};

template <class KeyOf>
struct KeyLess {
  KeyOf key_of;
  bool operator()(const auto& a, const auto& b) { return key_less(key_of(a), key_of(b)); }
};

/// Returns the fastest order for the key that `key_of` gives.
template <class Record, class KeyOf>
auto order_by_key(KeyOf key_of) {
  if constexpr (has_digits<std::remove_cvref_t<std::invoke_result_t<KeyOf&, const Record&>>>) {
    return DigitOrder<Record, KeyOf>(std::move(key_of));
  } else {
    return ComparisonOrder<Record, KeyLess<KeyOf>>({std::move(key_of)});
  }
}

}  // namespace octad::detail
