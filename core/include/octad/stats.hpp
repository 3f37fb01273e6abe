// A job's statistics.
//
//     const octad::Stats& stats = result.stats();
//     std::cout << stats.pairs << " pairs, and " << 100 * stats.breakdown.map << "% of the time in map";
#pragma once

#include <cstddef>
#include <cstdint>
#include <octad/options.hpp>

namespace octad {

/// What a job did, and where its time went.
struct Stats {
  struct Units {
    std::uint64_t map = 0;
    std::uint64_t partition = 0;
    std::uint64_t quick_sort = 0;
    std::uint64_t merge_sort = 0;
    std::uint64_t reduce = 0;
  };

  /// Measured shares of all workers' time. They add up to 1.
  struct Breakdown {
    double map = 0;
    double partition = 0;
    double quick_sort = 0;
    double merge_sort = 0;
    double reduce = 0;
    double transfer = 0;
    double idle = 1;
  };

  double seconds = 0;
  unsigned workers = 0;
  Backend backend = Backend::cpu;
  Grouping grouping = Grouping::hash;  ///< The one that did most of the work; never `automatic`.
  std::size_t partitions = 0;
  std::uint64_t pairs = 0;   ///< Calls of `emit`.
  std::uint64_t groups = 0;  ///< Distinct keys; in a map-only job, pairs.
  std::uint64_t spilled_bytes = 0;
  std::uint64_t peak_bytes = 0;
  Units units{};
  Breakdown breakdown{};

  // These describe a job on a cluster. A balance is the busiest rank's load over the mean, so 1 is even.
  unsigned ranks = 1;
  std::uint64_t sent_bytes = 0;
  double map_balance = 1;     ///< The load is the pairs that a rank emitted.
  double reduce_balance = 1;  ///< The load is the records that a rank grouped.

  // These say how many workers the job could use: no more than its work over either of the other two.
  double work_seconds = 0;  ///< The time of all units.
  double span_seconds = 0;  ///< The longest chain of units that each waited for the one before.
  double lock_seconds = 0;  ///< How long the busiest of the locks that all workers take was held.
};

}  // namespace octad
