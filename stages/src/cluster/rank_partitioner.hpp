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

/// Decides which rank owns a record, and gives the same answer on every rank. It goes by the job's own partitions if
/// there are any, by sampled ranges if the output is sorted, and otherwise by hash.
class RankPartitioner {
 public:
  /// A sample of one rank's records.
  struct Sample {
    Chain records;
    double weight = 0;  ///< An estimate of how many records that rank will emit in all.
  };

  static bool needs_samples(const JobConfig& config) { return config.options.sorted && !config.shape.partitions; }
  static Chain draw_sample(const JobConfig& config, const Slices& records, std::size_t bytes, unsigned ranks,
                           Memory memory);

  RankPartitioner(const JobConfig& config, unsigned ranks) : config_(config), ranks_(ranks) {}
  RankPartitioner(const JobConfig& config, const std::vector<Sample>& samples, Memory memory);

  /// Appends each record to the outlet of the rank that owns it.
  void append_by_rank(Records records, std::span<Outlet* const> ranks) const;

 private:
  void classify(Records batch, std::uint32_t* ranks) const;

  const JobConfig& config_;
  std::size_t ranks_;
  std::optional<Classifier> ranges_;
};

}  // namespace octad::detail
