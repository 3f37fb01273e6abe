#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <octad/detail/kernels.hpp>
#include <octad/options.hpp>
#include <optional>
#include <vector>

#include "algorithms/hash_table.hpp"
#include "algorithms/record_sorter.hpp"
#include "memory/staging_area.hpp"
#include "records/chain.hpp"
#include "runtime/buffer_sizes.hpp"
#include "runtime/engine.hpp"
#include "scheduler/job.hpp"

namespace octad::detail {

class Classifier;

/// Where map output belongs in the input's order: the feed, the source, the position, and a count within that stretch.
using Sequence = std::array<std::uint64_t, 4>;

/// How far a job has come. It outlives the stages, since a handle may ask at any time.
class Progress {
 public:
  void set_mapped(double fraction) { raise(mapped_, fraction); }
  void set_reduced(double fraction) { raise(reduced_, fraction); }

  [[nodiscard]] double mapped() const { return mapped_.load(std::memory_order_relaxed); }
  /// The weights are a guess; it reaches 1 only when the job is done.
  [[nodiscard]] double overall() const { return 0.75 * mapped() + 0.24 * reduced_.load(std::memory_order_relaxed); }

 private:
  static void raise(std::atomic<double>& value, double fraction) {
    double seen = value.load(std::memory_order_relaxed);
    while (seen < fraction && !value.compare_exchange_weak(seen, fraction, std::memory_order_relaxed)) {
    }
  }

  std::atomic<double> mapped_ = 0;
  std::atomic<double> reduced_ = 0;
};

/// One worker's scratch memory for the stages after map. It is reused from unit to unit, so it stays in cache.
class Workspace final : public ValueSpool {
 public:
  Workspace(const Kernels& kernels, Memory memory, std::uint64_t seed, std::size_t local_store);

  std::span<std::byte> grow(std::size_t kept, std::size_t needed) override;
  /// The most that the values of one key can take in the next reduce, so that many need not be moved again and again.
  void expect_values(std::size_t bytes) { most_values_ = bytes; }

  // The local store's double buffers; empty but in strict emulation.
  [[nodiscard]] DoubleBuffer input() const { return store_ ? store_->input() : DoubleBuffer{}; }
  [[nodiscard]] DoubleBuffer output() const { return store_ ? store_->output() : DoubleBuffer{}; }
  [[nodiscard]] DoubleBuffer sorting() const { return store_ ? store_->sorting() : DoubleBuffer{}; }
  [[nodiscard]] DoubleBuffer merge_input(unsigned side) const {
    return store_ ? store_->merge_input(side) : DoubleBuffer{};
  }

  HashTable table;
  RecordSorter sorter;
  Buffer labels;  ///< A number for each record.
  Buffer counts;
  Buffer rooms;
  Buffer widened;

 private:
  Memory memory_;
  Buffer values_;
  std::size_t most_values_ = 0;
  std::optional<StagingArea> store_;
};

/// What the stages of one job share.
class JobContext {
 public:
  JobContext(Job& running, const Kernels& typed, const RunOptions& requested, Engine& engine, Progress& report);

  Workspace& workspace(const Unit& unit);
  /// While no other unit runs.
  void drop_workspaces();
  [[nodiscard]] bool strict() const { return tuning.local_store != 0; }
  /// The paper's map-only form ends with map.
  [[nodiscard]] bool shuffles() const {
    return !shape.map_only() || options.sorted || shape.partitions || options.partitions > 1;
  }
  /// A job of long records takes fewer workers.
  void expect_record(std::size_t bytes);
  /// Throws for a key outside the job's `key_range`.
  [[noreturn]] void reject_key(std::uint64_t key, bool is_signed) const;
  /// The job's own `partition` of each record. Throws for one that is out of range.
  void find_partitions(Records records, std::size_t count, std::span<std::uint64_t> numbers) const;
  /// The records that narrow records stand for. They last until the unit's next call.
  Records widen(std::span<const Slice> narrow, const Unit& unit);
  /// How many records fill `run_bytes`, if `records` of them take `bytes` with their strings.
  [[nodiscard]] std::size_t records_in_run(std::size_t count, std::size_t bytes) const;

  Job& job;
  const Kernels& kernels;
  const JobShape shape;
  const RunOptions options;  ///< Its `memory` is never 0.
  const std::filesystem::path& tmpdir;
  ControlThread& control;
  const Tuning tuning;
  /// None for a job that will stay on the CPU.
  const DevicePrograms device_programs;
  /// Of the map stage: one for each worker, then one for each stream that may join.
  const unsigned mappers;
  /// New for each job: keys that arrive in the order of an earlier job's hashes must not cluster.
  const std::uint64_t seed;
  Progress& progress;
  /// Of the records that are being grouped; 0: to be chosen.
  std::size_t partitions;
  std::atomic<std::uint64_t> spilled_bytes = 0;
  std::atomic<std::size_t> longest_record = 0;   ///< Of those that were expected.
  std::atomic<std::uint64_t> owned_records = 0;  ///< On a cluster.
  /// Set before the first partition unit.
  const Classifier* classifier = nullptr;

 private:
  std::vector<std::unique_ptr<Workspace>> workspaces_;
};

}  // namespace octad::detail
