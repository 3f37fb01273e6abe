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
#include "job/classifier.hpp"
#include "job/job_context.hpp"
#include "records/chain.hpp"
#include "spill/temp_file.hpp"
#include "spill/tuning.hpp"

namespace octad::detail {

/// Records on disk, cut by key into piles. A pile is to the disk what a bucket is to the cache: a slice of every block.
/// Blocks are packed in the order of their piles, so neighbouring piles are read together. Many piles are divided into
/// sections, with a file for each, which can be freed while the later ones are still being read.
class SpillPartitions {
 public:
  /// Neighbouring piles.
  struct Batch {
    std::size_t first = 0;
    std::size_t last = 0;
    std::size_t count = 0;
    std::size_t bytes = 0;
  };

  /// See `Classifier` for `count` and `sample`.
  SpillPartitions(JobContext& context, std::size_t count, const Slices& sample, Unit& unit);

  /// The most piles that are worth making, of records like these.
  static std::size_t most(const JobContext& context, std::size_t count, std::size_t bytes);

  /// From many units at once. Only a stable job's records keep their `sequence`.
  void add(Chain records, const Sequence& sequence, Unit& unit);
  /// No more will come.
  void seal(Unit& unit);

  [[nodiscard]] std::size_t bytes() const { return starts_.back().bytes; }
  /// As many of a section's piles after `before` as can be grouped at one time, or else one that is too large. It has
  /// no records at the end.
  [[nodiscard]] Batch batch_after(const Batch& before) const;
  [[nodiscard]] bool holds_one_key(const Batch& batch) const { return one_key_[batch.first]; }
  /// The piles before the batch will not be read again.
  void free_before(const Batch& batch);

  /// They are in input order.
  [[nodiscard]] std::size_t blocks() const { return blocks_.size(); }
  [[nodiscard]] std::size_t largest_block() const { return largest_block_; }
  /// Reads the batch's records in one block into `staging`, and asks the disk for those that follow. One unit at a time
  /// may read a block. If there are `strings`, what the records point at goes there instead.
  Records read(std::size_t block, const Batch& batch, Buffer& staging, Unit& unit, Buffer* strings = nullptr);

 private:
  /// What comes before a pile in a packed block.
  struct Start {
    std::uint32_t count = 0;
    std::uint32_t bytes = 0;
  };

  struct Written {
    Sequence sequence{};
    std::size_t first_file = 0;
    /// For each section, where in its file the block would begin if it were all there.
    std::array<std::uint64_t, tuning::max_spill_files> origins{};
    std::uint64_t index_offset = 0;  ///< In the file of the last section, which outlasts the others.
    /// A stretch of its index. The whole would outgrow the bound, and none would double the reads.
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

  JobContext& context_;
  std::unique_ptr<const Classifier> classifier_;  // Until it is sealed.
  std::vector<bool> one_key_;
  std::size_t section_partitions_;

  std::mutex mutex_;
  Chain gathered_;
  std::vector<Written> blocks_;
  std::vector<Block::Start> starts_;  // Summed over the blocks.
  std::array<std::unique_ptr<TempFile>, tuning::max_spill_files> files_;
  std::array<std::uint64_t, tuning::max_spill_files> file_ends_{};
  std::size_t largest_block_ = 0;
};

}  // namespace octad::detail
