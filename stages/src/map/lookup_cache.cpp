#include "map/lookup_cache.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

#include "map/tuning.hpp"

namespace octad::detail {

static_assert(tuning::max_cache_entries / tuning::min_cache_entries_per_key - 1 <=
              std::numeric_limits<LookupCacheView::Entry>::max());

LookupCache::LookupCache(const Kernels& kernels, Memory memory, std::uint64_t seed, const Tuning& sizes)
    : kernels_(kernels),
      memory_(memory),
      most_entries_(
          std::min(std::bit_floor(sizes.table_bytes / tuning::cache_table_fraction / sizeof(LookupCacheView::Entry)),
                   tuning::max_cache_entries)),
      most_bytes_(kernels.shape().record.size <= tuning::narrow_record_bytes ? tuning::max_cached_narrow_bytes
                                                                             : sizes.cached_table_bytes),
      view_{.multiplier = seed} {}

LookupCacheView LookupCache::update(HashTable& table, const Traffic& traffic) {
  const std::size_t keys = table.size();
  const std::size_t wanted = std::max(std::bit_ceil(keys * tuning::cache_entries_per_key), tuning::min_cache_entries);
  const std::size_t entries = std::min(wanted, most_entries_);
  if (keys * tuning::min_cache_entries_per_key > entries ||
      table.bytes() + entries * sizeof(LookupCacheView::Entry) > most_bytes_) {
    clear();
    return {};
  }
  const bool unlucky = in_use_ && is_unlucky(traffic);
  recent_.pairs += traffic.pairs;
  recent_.new_keys += traffic.new_keys;
  if (recent_.pairs >= tuning::min_judged_pairs || recent_.new_keys >= tuning::min_judged_pairs) {
    in_use_ = recent_.new_keys * tuning::min_pairs_per_new_key <= recent_.pairs;
    recent_ = {};
  }
  if (!in_use_) return {};

  if (unlucky || entries != entries_) start_afresh(entries);
  view_.records = table.view().records;
  kernels_.add_to_cache(view_, std::exchange(keys_, keys), keys);
  return view_;
}

void LookupCache::clear() {
  buffer_ = {};
  entries_ = 0;
  in_use_ = false;
}

// Whether twice as many pairs collide as chance would explain. That happens if the multiplier suits keys in a
// progression badly, or a frequent key has lost its entry.
bool LookupCache::is_unlucky(const Traffic& traffic) {
  pairs_ += traffic.pairs;
  collisions_ += traffic.batched - traffic.new_keys;
  if (collisions_ < std::max(keys_, entries_ / tuning::cache_entries_per_key) * tuning::judged_collisions_per_key)
    return false;
  return std::exchange(collisions_, 0) * entries_ > std::exchange(pairs_, 0) * keys_;
}

void LookupCache::start_afresh(std::size_t entries) {
  const std::span array = buffer_.scratch<LookupCacheView::Entry>(memory_, entries);
  std::ranges::fill(array, 0);
  view_.entries = array.data();
  view_.multiplier = hash_word(view_.multiplier, entries) | 1;
  view_.shift = static_cast<unsigned>(std::countl_zero(std::uint64_t{entries - 1}));
  entries_ = entries;
  keys_ = pairs_ = collisions_ = 0;
}

}  // namespace octad::detail
