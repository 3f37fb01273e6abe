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
/// The blocks lie in a few files, each after its `starts`, so neighbouring piles are read together.
class Piles {
 public:
  /// Neighbouring piles.
  struct Batch {
    std::size_t first = 0;
    std::size_t last = 0;
    std::size_t rows = 0;
    std::size_t bytes = 0;
  };

  /// Where a worker reads to.
  struct Staging {
    Buffer starts;
    Buffer records;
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
  /// The batch's records in one block. The disk is asked for the `next` batch's meanwhile.
  Slices read(std::size_t block, const Batch& batch, const Batch& next, Staging& staging, Unit& unit) const;

 private:
  struct Stripe {
    explicit Stripe(const JobContext& context) : file(context) {}

    TempFile file;
    std::uint64_t bytes = 0;
  };

  struct Written {
    Sequence sequence{};
    const TempFile* file = nullptr;
    std::uint64_t offset = 0;
    std::uintptr_t address = 0;  ///< Of its page, which its records still point into.
  };

  void write(Chain records, const Sequence& sequence, Unit& unit);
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
