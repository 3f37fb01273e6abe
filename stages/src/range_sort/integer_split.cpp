// Highway compiles this once for each instruction set, and picks one at run time.
#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "range_sort/integer_sort.hpp"
#include "records/tuning.hpp"
#include "scheduler/checkpoint.hpp"
#include "scheduler/tuning.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "range_sort/integer_split.cpp"
#include <hwy/foreach_target.h>
// highway.h must come after foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace octad::detail::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// For each mask of lanes, the order that puts those lanes first. Highway 1.0's Compress has such a table too, but g++
// copies it to the stack at every call.
template <class T, std::size_t Lanes>
constexpr auto parting_orders() {
  std::array<std::array<T, Lanes>, 1U << Lanes> orders{};
  for (std::size_t mask = 0; mask < orders.size(); ++mask) {
    auto next = orders[mask].begin();
    for (const std::size_t chosen : {1U, 0U}) {
      for (std::size_t lane = 0; lane < Lanes; ++lane) {
        if ((mask >> lane & 1) == chosen) *next++ = static_cast<T>(lane);
      }
    }
  }
  return orders;
}

// A batch from each end is set aside, which leaves room to write whole vectors at both. Each further batch is read
// from the end that has less room.
template <class T>
std::size_t split(std::byte* bytes, std::size_t count, T flip, T pivot) {
  constexpr hn::CappedTag<T, 8> tag;
  static constexpr auto orders = parting_orders<T, hn::MaxLanes(tag)>();
  constexpr std::size_t most = 4 * hn::MaxLanes(tag);
  const std::size_t lanes = hn::Lanes(tag);
  const std::size_t batch = 4 * lanes;
  T* const keys = reinterpret_cast<T*>(bytes);
  if (count < 3 * batch) {
    return static_cast<std::size_t>(std::partition(keys, keys + count, [=](T key) { return (key ^ flip) < pivot; }) -
                                    keys);
  }
  std::array<T, 3 * most> aside;

  const std::size_t ends = 2 * batch + count % batch;
  const T* unread = keys + ends - batch;
  const T* unread_end = keys + count - batch;
  std::copy_n(unread_end, batch, std::copy_n(keys, ends - batch, aside.data()));
  T* low = keys;
  T* high = keys + count;
  const auto place = [&](auto some) HWY_ATTR {
    const auto below = hn::Lt(hn::Xor(some, hn::Set(tag, flip)), hn::Set(tag, pivot));
    const std::size_t lows = hn::CountTrue(tag, below);
    std::array<std::uint8_t, 8> mask{};
    hn::StoreMaskBits(tag, below, mask.data());
    const auto parted = hn::TableLookupLanes(some, hn::SetTableIndices(tag, orders[mask[0]].data()));
    hn::StoreU(parted, tag, low);
    hn::StoreU(parted, tag, high - lanes);
    low += lows;
    high -= lanes - lows;
  };
  for (std::size_t batches = 1; unread != unread_end; ++batches) {
    if (batches % tuning::max_unit_items == 0 && unit_stopped()) {  // What was set aside fills the room at both ends.
      std::copy(aside.data() + (unread - low), aside.data() + ends, keys + (unread_end - keys));
      std::copy(aside.data(), aside.data() + (unread - low), low);
      return 0;
    }
    const bool from_front = unread - low <= high - unread_end;
    const T* const next = from_front ? std::exchange(unread, unread + batch) : unread_end -= batch;
    const std::size_t ahead = from_front ? tuning::piece_bytes : -tuning::piece_bytes;
    for (std::size_t at = 0; at < batch; at += lanes) prefetch(next + at, ahead);
    const auto first = hn::LoadU(tag, next);
    const auto second = hn::LoadU(tag, next + lanes);
    const auto third = hn::LoadU(tag, next + 2 * lanes);
    const auto fourth = hn::LoadU(tag, next + 3 * lanes);
    place(first);
    place(second);
    place(third);
    place(fourth);
  }
  for (std::size_t i = 0; i < ends; ++i) *((aside[i] ^ flip) < pivot ? low++ : --high) = aside[i];
  return static_cast<std::size_t>(low - keys);
}

}  // namespace

std::size_t split_any(std::byte* integers, std::size_t count, std::size_t size, std::int64_t flip, std::int64_t pivot) {
  const auto as = [&](auto type) {
    using T = decltype(type);
    return split<T>(integers, count, static_cast<T>(flip), static_cast<T>(pivot));
  };
  return size == sizeof(std::int32_t) ? as(std::int32_t{}) : as(std::int64_t{});
}

}  // namespace octad::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace octad::detail {

HWY_EXPORT(split_any);

std::size_t Integers::split(std::size_t first, std::size_t last, std::int64_t pivot) const {
  return first + HWY_DYNAMIC_DISPATCH(split_any)(at(first), last - first, size_, flip_, pivot);
}

}  // namespace octad::detail
#endif
