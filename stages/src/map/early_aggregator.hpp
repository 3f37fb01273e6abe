#pragma once

#include <cstddef>
#include <octad/detail/emitter.hpp>
#include <optional>

#include "algorithms/hash_table.hpp"
#include "job/job_config.hpp"
#include "map/block_builder.hpp"
#include "map/lookup_cache.hpp"
#include "map/skew_watch.hpp"
#include "map/tuning.hpp"

namespace octad::detail {

/// Combines one worker's pairs before they are partitioned, for as long as that makes them fewer.
class EarlyAggregator {
 public:
  /// A job starts in one of the first three states. Only the last three lead to each other.
  enum class State {
    off,        ///< The job has no `combine`, or groups by sorting. Batches pass.
    in_place,   ///< The job has `add`, and `emit` folds into the table, with no batch.
    absorbing,  ///< Batches are folded into the table, which takes their new keys. A full table is drained.
    sifting,    ///< The keys are skewed. The table folds the frequent ones that it has, and the others pass.
    resting,    ///< The table hardly reduced its pairs, so batches pass for a while. A few still probe it.
  };

  /// It gives `outlet` the table or the lookup cache that `emit` should use.
  EarlyAggregator(const JobConfig& config, MapOutlet& outlet, BlockBuilder& next, Memory memory);

  /// Takes a batch, which it may overwrite. `emitted` counts the pairs since the last one, including those that `emit`
  /// has folded by itself. `expected` is how many there will be in all, or SIZE_MAX.
  void add(std::byte* batch, std::size_t count, std::size_t emitted, std::size_t expected);
  /// Lets `emit` add one more key to the table, in the state `in_place`.
  void reserve_entry();
  /// Passes on all that it holds.
  void drain();

 private:
  [[nodiscard]] State first_state() const;
  void absorb(HashTable& table, Records batch, std::size_t emitted, std::size_t expected);
  void sift(HashTable& table, std::byte* batch, std::size_t count, std::size_t emitted);
  void rest(HashTable& table, std::byte* batch, std::size_t count);
  void begin_rest(const HashTable& table);
  bool fails_trial(const HashTable& table, std::size_t expected);
  void drain(HashTable& table);

  const JobConfig& config_;
  MapOutlet& outlet_;
  BlockBuilder& next_;
  State state_ = first_state();

  std::optional<HashTable> table_;
  std::optional<LookupCache> lookup_cache_;

  // These three start afresh each time that the table is drained.
  std::size_t absorbed_ = 0;
  bool tried_ = false;
  SkewWatch skew_;

  std::size_t pairs_to_rest_ = 0;
  std::size_t rested_batches_ = 0;
  std::size_t probes_ = 0;  // The records that have probed the table during this rest, and those that found their key.
  std::size_t hits_ = 0;
  std::size_t useful_keys_ = 0;  // The most keys for which a table would pay.
  std::size_t rest_factor_ = tuning::min_rest;
};

}  // namespace octad::detail
