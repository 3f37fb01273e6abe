// The first steps of looking many records up in a table, which take four records at a time and never branch.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <octad/detail/table.hpp>

namespace octad::detail {

inline constexpr std::size_t window_lanes = Table::group;
using Lanes [[gnu::vector_size(window_lanes * sizeof(std::uint32_t))]] = std::uint32_t;

/// Where the keys of some records are in a table, or would go.
template <std::size_t capacity>
class Window {
 public:
  /// The first step for a record: it notes where to look, and fetches those slots.
  [[gnu::always_inline]] void aim(const Table& table, std::size_t index, std::uint64_t hash) {
    const Probe probe = table.probe(hash);
    groups_[index] = probe.slot;
    tags_[index] = probe.tag;
    prefetch(table.slots + probe.slot);
  }
  /// Lets `inspect` take the last of `count` records.
  void pad(std::size_t count) {
    for (std::size_t index = count; index % window_lanes != 0; ++index) groups_[index] = tags_[index] = 0;
  }
  [[nodiscard]] Probe probe(std::size_t index) const { return {groups_[index], tags_[index]}; }

  /// The second step, for the four records from `first` on: it reads their slots, and fetches the records that those
  /// name. Returns a bit for each record whose tag is there.
  template <class Record>
  [[gnu::always_inline]] unsigned inspect(const Table& table, std::size_t first) {
    const auto group_of = [&](std::size_t lane) { return load(table.slots + groups_[first + lane]); };
    const auto [a, b, c, d] = transposed(group_of(0), group_of(1), group_of(2), group_of(3));
    const Lanes tags = load(&tags_[first]);
    const auto index_in = [tags](Lanes slots) { return (slots ^ tags) - 1; };
    const Lanes indices = lesser(lesser(index_in(a), index_in(b)), lesser(index_in(c), index_in(d)));
    const auto tagged = std::bit_cast<Lanes>(indices < table.mask);
    store(indices & tagged, &candidates_[first]);
    // A vector comparison that holds gives -1.
    const auto free_before_last = std::bit_cast<Lanes>((a == 0) + (b == 0) + (c == 0));
    store(load(&groups_[first]) + ((Table::group - 1 + free_before_last) & ~tagged), &vacancies_[first]);
    for (std::size_t lane = 0; lane != window_lanes; ++lane) table.prefetch_record<Record>(candidates_[first + lane]);
    return bits_of(tagged);
  }

  /// The index of a table's record that has the same tag, whatever its key, or 0 if there is none.
  [[nodiscard]] std::uint32_t candidate(std::size_t index) const { return candidates_[index]; }
  /// For as long as this slot is free, the record's key is new, and belongs there.
  [[nodiscard]] std::uint32_t vacancy(std::size_t index) const { return vacancies_[index]; }

 private:
  static Lanes load(const std::uint32_t* from) {
    Lanes loaded;
    std::memcpy(&loaded, from, sizeof loaded);
    return loaded;
  }
  static void store(Lanes stored, std::uint32_t* to) { std::memcpy(to, &stored, sizeof stored); }
  static Lanes lesser(Lanes a, Lanes b) { return a < b ? a : b; }

  struct Square {
    Lanes first, second, third, fourth;
  };

  static Square transposed(Lanes a, Lanes b, Lanes c, Lanes d) {
    const auto low = [](Lanes x, Lanes y) { return Lanes{x[0], y[0], x[1], y[1]}; };
    const auto high = [](Lanes x, Lanes y) { return Lanes{x[2], y[2], x[3], y[3]}; };
    return {low(low(a, c), low(b, d)), high(low(a, c), low(b, d)), low(high(a, c), high(b, d)),
            high(high(a, c), high(b, d))};
  }

  static unsigned bits_of(Lanes truths) {
#ifdef __SSE2__
    return static_cast<unsigned>(_mm_movemask_ps(std::bit_cast<__m128>(truths)));
#else
    return (truths[0] & 1) | (truths[1] & 2) | (truths[2] & 4) | (truths[3] & 8);
#endif
  }

  std::array<std::uint32_t, capacity> groups_;
  std::array<std::uint32_t, capacity> tags_;
  std::array<std::uint32_t, capacity> candidates_;
  std::array<std::uint32_t, capacity> vacancies_;
};

}  // namespace octad::detail
