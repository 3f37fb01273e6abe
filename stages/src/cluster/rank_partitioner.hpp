#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "job/classifier.hpp"
#include "job/job_context.hpp"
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

  static bool need_samples(const JobContext& context) { return context.options.sorted && !context.shape.partitions; }
  static Chain draw_sample(const JobContext& context, const Slices& records, std::size_t bytes, unsigned ranks,
                           Memory memory);

  RankPartitioner(JobContext& context, unsigned ranks) : context_(context), ranks_(ranks) {}
  RankPartitioner(JobContext& context, const std::vector<Sample>& samples, Unit& unit);

  /// Appends each to the outlet of its rank.
  void deal(Records records, std::span<Outlet* const> ranks) const;

 private:
  void classify(Records batch, std::uint32_t* ranks) const;

  JobContext& context_;
  std::size_t ranks_;
  std::optional<Classifier> ranges_;
};

}  // namespace octad::detail
