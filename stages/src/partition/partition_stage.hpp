#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "grouping/router.hpp"
#include "job/classifier.hpp"
#include "job/job_context.hpp"
#include "scheduler/tickets.hpp"

namespace octad::detail {

/// Stage 2: sorts each block of map output by bucket. The first blocks wait until they show how many buckets are
/// needed, and for sorted output, where their ranges lie.
class PartitionStage final : public Stage {
 public:
  static constexpr std::size_t hold_all = SIZE_MAX;

  struct Unpartitioned {
    Chain records;
    Sequence sequence{};
    UnitId producer = 0;
  };

  /// It sees at least `least_held` bytes before it begins, unless it is closed first.
  PartitionStage(JobContext& context, Router& router, std::size_t least_held);

  /// The same worker has `bytes_to_follow` more on hand.
  void accept(Chain records, const Sequence& sequence, std::size_t bytes_to_follow, Unit& unit);
  /// Records that a device has sorted. A job with one partition, and no other records, only has to merge them.
  void accept_run(Chain records, Unit& unit);
  /// Map has ended, with the units that `after` stands for.
  void close(UnitId after, Unit& unit);
  /// Between calls of `accept`: whether blocks have been passed on, and else, all of them back.
  [[nodiscard]] bool has_begun() const { return classifier_ != nullptr; }
  std::vector<Unpartitioned> withdraw() { return std::exchange(held_, {}); }
  /// Whether map should stop to help.
  [[nodiscard]] bool backed_up() const;

  /// Among the blocks so far; 0 if they were not counted.
  [[nodiscard]] std::size_t distinct_keys() const;
  void execute(std::uint32_t ticket, Unit& unit) override;

 private:
  void begin(double fraction_seen, Unit& unit);
  void dispatch(Unpartitioned input, Unit& unit);
  void finish_one(Unit& unit);

  JobContext& context_;
  Router& router_;
  std::size_t hold_bytes_;
  std::mutex mutex_;
  std::vector<Unpartitioned> held_;
  std::size_t held_bytes_ = 0;
  std::unique_ptr<const Classifier> classifier_;
  UnitId classifier_unit_ = 0;
  UnitId map_end_ = 0;
  Tickets<Unpartitioned> tickets_;
  std::atomic<std::size_t> unfinished_ = 1;  // Its units, and map as a whole.
};

}  // namespace octad::detail
