#pragma once

#include <cstddef>
#include <cstdint>
#include <octad/detail/kernels.hpp>
#include <octad/detail/lookup_cache_view.hpp>

#include "algorithms/hash_table.hpp"
#include "memory/budget.hpp"
#include "runtime/buffer_sizes.hpp"

namespace octad::detail {

/// What has been emitted since the last batch.
struct Traffic {
  std::size_t pairs = 0;
  std::size_t batched = 0;   ///< The pairs that missed the cache.
  std::size_t new_keys = 0;  ///< The keys among those that the table did not have.
};

/// Owns the lookup cache of an early table, and offers it to `emit` while the table is small and gets few new keys.
class LookupCache {
 public:
  LookupCache(const Kernels& kernels, Memory memory, std::uint64_t seed, const Tuning& sizes);

  /// It is called after each batch, and returns the view to use until the next one.
  LookupCacheView update(HashTable& table, const Traffic& traffic);
  /// Says that the table has been emptied.
  void clear();

 private:
  [[nodiscard]] bool is_unlucky(const Traffic& traffic);
  void start_afresh(std::size_t entries);

  const Kernels& kernels_;
  Memory memory_;
  std::size_t most_entries_;
  std::size_t most_bytes_;
  Buffer buffer_;
  LookupCacheView view_;
  std::size_t entries_ = 0;
  std::size_t keys_ = 0;  // The keys that have been added to the cache.
  bool in_use_ = false;
  Traffic recent_;         // Since `in_use_` was last decided.
  std::size_t pairs_ = 0;  // The pairs and collisions since `is_unlucky` last judged them.
  std::size_t collisions_ = 0;
};

}  // namespace octad::detail
