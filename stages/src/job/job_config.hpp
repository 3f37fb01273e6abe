#pragma once

#include <cstddef>
#include <cstdint>
#include <octad/detail/kernels.hpp>
#include <octad/options.hpp>
#include <span>

#include "runtime/buffer_sizes.hpp"
#include "scheduler/job.hpp"

namespace octad::detail {

/// What is settled when a job starts. Any stage may read it, and nothing changes it.
struct JobConfig {
  JobConfig(const Job& job, const Kernels& typed, const RunOptions& requested, const Tuning& machine);

  /// Whether records must pass through an emulated local store.
  [[nodiscard]] bool strict() const { return tuning.local_store != 0; }
  /// Whether any stage follows map. The paper's map-only form has none.
  [[nodiscard]] bool shuffles() const {
    return !shape.map_only() || options.sorted || shape.partitions || options.partitions > 1;
  }
  /// How many records make one sorted run, if `count` of them take `bytes` with their strings.
  [[nodiscard]] std::size_t records_in_run(std::size_t count, std::size_t bytes) const;
  /// Calls the job's own `partition` for each record. Throws for an answer that is out of range.
  void find_partitions(Records records, std::size_t partitions, std::span<std::uint64_t> numbers) const;
  /// Throws the error for a key outside the job's `key_range`.
  [[noreturn]] void reject_key(std::uint64_t key, bool is_signed) const;

  const Kernels& kernels;
  const JobShape shape;
  const RunOptions options;  ///< Its `memory` is never 0.
  const unsigned width;      ///< The most workers that serve the job at once.
  const unsigned slots;      ///< Every `Unit::slot()` is below this.
  const Tuning tuning;       ///< The machine's sizes, shrunk to fit the job's memory bound.
  /// The seed of the job's hashes. Each job has a new one, so that keys which arrive in the order of an earlier job's
  /// hashes do not cluster.
  const std::uint64_t seed;
};

}  // namespace octad::detail
