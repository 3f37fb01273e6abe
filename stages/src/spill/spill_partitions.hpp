#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "job/block.hpp"
#include "job/block_sink.hpp"
#include "job/classifier.hpp"
#include "job/job_config.hpp"
#include "job/workspace.hpp"
#include "records/chain.hpp"
#include "spill/temp_file.hpp"
#include "spill/tuning.hpp"

namespace octad::detail {

/// Records on disk, divided by key. A spill partition is to the disk what a bucket is to the cache: a slice of every
/// block. Each block is written in the order of its partitions, so neighbouring partitions are read together. Many
/// partitions are divided into sections with a file each, which can be freed while later sections are still being read.
class SpillPartitions final : public RecordSink {
 public:
  /// Neighbouring partitions that are read back and grouped together.
  struct Round {
    std::size_t first = 0;
    std::size_t last = 0;
    std::size_t count = 0;  ///< The number of their records.
    std::size_t bytes = 0;
  };

  /// Makes about `count` partitions: by hash, or by ranges if there is a `sample`.
  SpillPartitions(const JobConfig& config, Workspaces& workspaces, const TempFolder& folder, std::size_t count,
                  const Slices& sample, Memory memory);

  /// The most partitions that are worth making for records of which `count` take `bytes`.
  static std::size_t most(const JobConfig& config, std::size_t count, std::size_t bytes);

  void add(Chain records, const Sequence& sequence, Unit& unit) override;
  /// Says that no more records will come.
  void seal(Unit& unit);

  [[nodiscard]] std::size_t bytes() const { return starts_.back().bytes; }
  /// The round that follows `before`: as many of a section's partitions as can be grouped at one time, or else one that
  /// is too large. After the last round, it has no records.
  [[nodiscard]] Round round_after(const Round& before) const;
  [[nodiscard]] bool holds_one_key(const Round& round) const { return one_key_[round.first]; }
  /// Says that the partitions before the round will not be read again.
  void free_before(const Round& round);

  /// The number of blocks on disk. In a stable job they are in input order.
  [[nodiscard]] std::size_t blocks() const { return blocks_.size(); }
  [[nodiscard]] std::size_t largest_block() const { return largest_block_; }
  /// Reads the round's records in one block into `staging`, and starts to read ahead for the next round. One unit at a
  /// time may read a block. If there is a buffer for `strings`, what the records point at goes there instead.
  Records read(std::size_t block, const Round& round, Buffer& staging, Unit& unit, Buffer* strings = nullptr);

 private:
  /// The records and bytes that come before a partition in a packed block.
  struct Start {
    std::uint32_t count = 0;
    std::uint32_t bytes = 0;
  };

  /// Where a block is on disk.
  struct Written {
    Sequence sequence{};
    std::size_t first_file = 0;
    /// For each section, where in its file the block would begin if it were all there.
    std::array<std::uint64_t, tuning::max_spill_files> origins{};
    std::uint64_t index_offset = 0;  ///< The index is in the last section's file, which outlasts the others.
    /// Some entries of the index. Keeping all would outgrow the memory bound, and keeping none would double the reads.
    std::array<Start, tuning::cached_partition_starts> starts{};
    std::size_t first_start = 0;
  };

  void write(Chain records, const Sequence& sequence, Unit& unit);
  std::span<const std::byte> pack(const Block& block, std::span<Start> index, Buffer& storage, Unit& unit) const;
  Written reserve(std::span<const Start> index, const Sequence& sequence, const Unit& unit);
  Start start_in(Written& block, std::size_t partition) const;

  [[nodiscard]] std::size_t count() const { return one_key_.size(); }
  [[nodiscard]] std::size_t sections() const { return divide_up(count(), section_partitions_); }
  [[nodiscard]] std::size_t section_start(std::size_t section) const {
    return std::min(section * section_partitions_, count());
  }
  [[nodiscard]] const TempFile& file_of(const Written& block, std::size_t section) const {
    return *files_[block.first_file + section];
  }

  const JobConfig& config_;
  Workspaces& workspaces_;
  TempFolder folder_;
  std::unique_ptr<const Classifier> classifier_;  // Freed by `seal`.
  std::vector<bool> one_key_;
  std::size_t section_partitions_;

  std::mutex mutex_;
  Chain gathered_;
  std::vector<Written> blocks_;
  std::vector<Block::Start> starts_;  // The blocks' starts, summed.
  std::array<std::unique_ptr<TempFile>, tuning::max_spill_files> files_;
  std::array<std::uint64_t, tuning::max_spill_files> file_ends_{};
  std::size_t largest_block_ = 0;
};

}  // namespace octad::detail
