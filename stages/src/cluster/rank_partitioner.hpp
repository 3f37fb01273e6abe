#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "job/classifier.hpp"
#include "job/job_config.hpp"
#include "records/chain.hpp"

namespace octad::detail {

/// Says which rank a record belongs to, alike on all of them: by the job's own partitions, by sampled ranges if the
/// output is sorted, and else by hash.
class RankPartitioner {
 public:
  /// Of one rank's records.
  struct Sample {
    Chain records;
    double weight = 0;  ///< A guess at how many it has in all.
  };

  static bool needs_samples(const JobConfig& config) { return config.options.sorted && !config.shape.partitions; }
  static Chain draw_sample(const JobConfig& config, const Slices& records, std::size_t bytes, unsigned ranks,
                           Memory memory);

  RankPartitioner(const JobConfig& config, unsigned ranks) : config_(config), ranks_(ranks) {}
  RankPartitioner(const JobConfig& config, const std::vector<Sample>& samples, Memory memory);

  /// Appends each to the outlet of its rank.
  void append_by_rank(Records records, std::span<Outlet* const> ranks) const;

 private:
  void classify(Records batch, std::uint32_t* ranks) const;

  const JobConfig& config_;
  std::size_t ranks_;
  std::optional<Classifier> ranges_;
};

}  // namespace octad::detail
