#pragma once

#include <chrono>
#include <cstddef>

#include "support/arithmetic.hpp"
#include "support/clock.hpp"

namespace octad::detail {

enum class MergeOrder { balanced, greedy };

/// The sizes that a runtime derives from its machine's caches, and that each job then fits to its memory bound. Tests
/// shrink them, to reach every path with little data, and micro-benchmarks vary them.
struct Tuning {
  /// The caches' sizes are one worker's share of each. `local_store` is 0 except in strict emulation.
  static Tuning for_machine(std::size_t private_cache, std::size_t shared_cache, std::size_t local_store);

  std::size_t local_store = 0;
  std::size_t read_bytes = 0;          ///< One half of a staging area that a file is read into.
  std::size_t table_bytes = 0;         ///< The most that a worker's early table grows to.
  std::size_t skewed_table_bytes = 0;  ///< The most that an early table grows to if the keys are skewed.
  std::size_t cached_table_bytes = 0;  ///< The most that an early table of wide records and its lookup cache take.
  std::size_t block_bytes = 0;         ///< The map output that one partition unit takes.
  std::size_t bucket_bytes = 0;        ///< What a bucket should hold, to be grouped inside the private cache.
  std::size_t run_bytes = 0;           ///< The most that one quick-sort, merge-sort or reduce unit takes.
  std::size_t fold_bytes = 0;          ///< The uncombined pairs that may wait in a job that has `combine`.
  MergeOrder merge_order = MergeOrder::balanced;
  std::size_t cpus = 0;  ///< Those that the runtime may use.

  /// A job takes one worker for each so many bytes of its bound. With less, its buffers would be too small to pay.
  std::size_t worker_bytes = 4 * MiB;
  std::size_t spill_block_bytes = 0;  ///< The records that are partitioned and written to disk at a time.
  std::size_t overflow_bytes = 0;     ///< A job that uses more while it maps spills. Grouping may double it.
  std::size_t group_bytes = 0;        ///< The spilled records that are read back and grouped at a time.

  std::size_t device_batch_bytes = 8 * MiB;    ///< The input of one launch: enough to hide the start of a copy.
  std::size_t device_arena_bytes = 256 * MiB;  ///< One stream's arena, if the device has the room.
  /// An arena that a device's streams share starts with the first size, and grows up to the second.
  std::size_t first_shared_arena_bytes = 1 * MiB;
  std::size_t max_shared_arena_bytes = 8192 * MiB;
  /// A launch aims at this length, so that a slow device holds little of a job that the CPU could finish.
  Duration device_launch_time = std::chrono::milliseconds(4);
  /// `Backend::automatic` starts a device for a job that has this much mapping left, since a driver takes about as long
  /// to start.
  Duration device_start_time = std::chrono::milliseconds(500);
  /// It does so only if mapping takes this many times as long as staging, which a worker still has to do.
  double device_gain = 4;
};

}  // namespace octad::detail
