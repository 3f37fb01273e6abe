#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "grouping/block.hpp"
#include "grouping/classifier.hpp"
#include "job_context.hpp"
#include "rows/chain.hpp"
#include "spill/temp_file.hpp"

namespace octad::detail {

/// Records on disk, cut by key into piles. A pile is to the disk what a bucket is to the cache: a slice of every block.
/// The blocks lie packed in a few files, each after an index of its piles, so neighbouring piles are read together.
class Piles {
 public:
  /// Neighbouring piles.
  struct Batch {
    std::size_t first = 0;
    std::size_t last = 0;
    std::size_t rows = 0;
    std::size_t bytes = 0;
  };

  /// See `Classifier` for `count` and `sample`.
  Piles(JobContext& context, std::size_t count, const Slices& sample, Unit& unit);

  /// The most piles that are worth making, of records like these.
  static std::size_t most(const JobContext& context, std::size_t rows, std::size_t bytes);

  /// From many units at once. Only a stable job's records keep their `sequence`.
  void add(Chain records, const Sequence& sequence, Unit& unit);
  /// No more will come.
  void seal(Unit& unit);

  [[nodiscard]] std::size_t bytes() const { return starts_.back().bytes; }
  /// As many of the piles after `before` as can be grouped at one time, or else one that is too large. It has no rows
  /// at the end.
  [[nodiscard]] Batch batch_after(const Batch& before) const;
  [[nodiscard]] bool holds_one_key(const Batch& batch) const { return one_key_[batch.first]; }

  /// They are in input order.
  [[nodiscard]] std::size_t blocks() const { return blocks_.size(); }
  [[nodiscard]] std::size_t largest_block() const { return largest_block_; }
  /// Reads the batch's records in one block into `staging`, and asks the disk for those that follow. One unit at a time
  /// may read a block. If there are `strings`, what the records point at goes there instead.
  Rows read(std::size_t block, const Batch& batch, Buffer& staging, Unit& unit, Buffer* strings = nullptr);

 private:
  struct Stripe {
    explicit Stripe(const JobContext& context) : file(context) {}

    TempFile file;
    std::uint64_t bytes = 0;
  };

  /// What comes before a pile in a packed block.
  struct Start {
    std::uint32_t rows = 0;
    std::uint32_t bytes = 0;
  };

  struct Written {
    Sequence sequence{};
    const TempFile* file = nullptr;
    std::uint64_t offset = 0;
    /// A stretch of its index. The whole would outgrow the bound, and none would double the reads.
    std::array<Start, tuning::cached_pile_starts> starts{};
    std::size_t first_start = 0;
  };

  void write(Chain records, const Sequence& sequence, Unit& unit);
  std::span<const std::byte> pack(const Block& block, std::span<Start> index, Buffer& storage, Unit& unit) const;
  Start start_in(Written& block, std::size_t pile) const;
  Stripe& stripe_for(const Unit& unit);

  JobContext& context_;
  std::unique_ptr<const Classifier> classifier_;  // Until it is sealed.
  std::vector<bool> one_key_;

  std::mutex mutex_;
  Chain gathered_;
  std::vector<Written> blocks_;
  std::vector<Block::Start> starts_;  // Summed over the blocks.
  std::array<std::optional<Stripe>, tuning::max_stripes> stripes_;
  std::size_t largest_block_ = 0;
};

}  // namespace octad::detail
