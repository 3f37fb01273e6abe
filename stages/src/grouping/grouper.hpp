#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <octad/options.hpp>

#include "partition/partition_stage.hpp"

namespace octad::detail {

/// The stages that group records in memory, from partition to reduce, linked. They can be used once: a job that has
/// spilled makes a new set for each round.
class Grouper {
 public:
  virtual ~Grouper() = default;

  /// The stage that takes the records.
  virtual PartitionStage& partition() = 0;
  /// See `Router::grouping`.
  [[nodiscard]] virtual Grouping grouping(const PairCounts& pairs) const = 0;
};

using MakeGrouper = std::function<std::unique_ptr<Grouper>(PartitionStage::Options)>;

}  // namespace octad::detail
