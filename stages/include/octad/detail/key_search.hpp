// How `Result::find` gets from a key to its place among a result's pages.
#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <octad/detail/keys.hpp>
#include <span>
#include <vector>

namespace octad::detail {

class ResultFile;

/// One or more pairs that lie side by side.
struct ResultPage {
  std::byte* data = nullptr;
  std::size_t count = 0;
  std::size_t partition = 0;
  ResultFile* file = nullptr;  ///< Set if the page is on disk.
  std::size_t bytes = 0;       ///< Its size on disk.
};

struct PairPlace {
  std::uint32_t page;
  std::uint32_t index;
};

/// The places of an unsorted result's pairs: a hash table if the keys are numbers and strings. Other keys may have an
/// equality that only their job could hash, so their places are sorted instead.
struct KeyIndex {
  std::atomic<bool> built = false;
  std::mutex building;
  std::vector<PairPlace> places;
};

/// A key that is missing has the place at the start of the page after the last.
template <class Pair>
struct KeySearch {
  using Key = decltype(Pair::key);

  [[nodiscard]] PairPlace in_order(const Key& key) const {
    const auto is_below = [&](const Pair& pair) { return key_less(pair.key, key); };
    const auto page =
        std::ranges::partition_point(pages, [&](const ResultPage& one) { return is_below(pairs_of(one).back()); });
    if (page == pages.end()) return missing();
    const auto pairs = pairs_of(*page);
    const auto found = std::ranges::partition_point(pairs, is_below);
    const PairPlace place{static_cast<std::uint32_t>(page - pages.begin()),
                          static_cast<std::uint32_t>(found - pairs.begin())};
    return key_equal(found->key, key) ? place : missing();
  }

  [[nodiscard]] PairPlace by_index(const Key& key, KeyIndex& index) const {
    if (pages.empty()) return missing();
    if (!index.built.load(std::memory_order_acquire)) {
      const std::lock_guard lock(index.building);
      if (index.places.empty()) index.places = build();
      index.built.store(true, std::memory_order_release);
    }
    if constexpr (has_digits<Key>) {
      return slot_of(key, index.places);
    } else {
      const auto found =
          std::ranges::partition_point(index.places, [&](PairPlace place) { return key_less(key_at(place), key); });
      return found != index.places.end() && key_equal(key_at(*found), key) ? *found : missing();
    }
  }

  std::span<const ResultPage> pages;

 private:
  static constexpr std::uint64_t seed = 0x6A09E667F3BCC909;

  static std::span<const Pair> pairs_of(const ResultPage& page) {
    return {reinterpret_cast<const Pair*>(page.data), page.count};
  }
  [[nodiscard]] const Key& key_at(PairPlace place) const { return pairs_of(pages[place.page])[place.index].key; }
  [[nodiscard]] PairPlace missing() const { return {static_cast<std::uint32_t>(pages.size()), 0}; }

  PairPlace& slot_of(const Key& key, std::vector<PairPlace>& slots) const {
    for (std::uint64_t hash = key_hash(key, seed);; ++hash) {
      PairPlace& slot = slots[hash & (slots.size() - 1)];
      if (slot.page == pages.size() || key_equal(key_at(slot), key)) return slot;
    }
  }

  [[nodiscard]] std::vector<PairPlace> build() const {
    std::size_t count = 0;
    for (const ResultPage& page : pages) count += page.count;
    std::vector<PairPlace> places(has_digits<Key> ? std::bit_ceil(2 * count) : count, missing());
    for (PairPlace place{}, *next = places.data(); place.page != pages.size(); place = {place.page + 1, 0}) {
      for (; place.index != pages[place.page].count; ++place.index) {
        if constexpr (has_digits<Key>) next = &slot_of(key_at(place), places);
        if (next->page == pages.size()) *next++ = place;
      }
    }
    if constexpr (!has_digits<Key>)
      std::ranges::stable_sort(places, [&](PairPlace a, PairPlace b) { return key_less(key_at(a), key_at(b)); });
    return places;
  }
};

}  // namespace octad::detail
