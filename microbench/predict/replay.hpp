#pragma once

#include <string>
#include <vector>

#include "predict/unit_graph.hpp"

namespace octad::microbench {

/// Predicts the seconds that the job would take on `workers` workers that share `bandwidth` bytes a second. The
/// bandwidth may be infinite. The job takes at least as long as its busiest lock was held, and each of the `nodes` has
/// locks of its own.
double replay(const UnitGraph& graph, unsigned workers, double bandwidth, unsigned nodes = 1);

/// The bytes that one of `nodes` nodes sends, if the records that were grouped are spread evenly over the nodes.
double bytes_sent_by_node(const UnitGraph& graph, unsigned nodes);

/// The longest chain of dependent units, which no number of workers can shorten.
struct CriticalPath {
  /// Consecutive units of one kind on the path.
  struct Section {
    std::string kind;
    std::size_t units = 0;
    double seconds = 0;
  };

  explicit CriticalPath(const UnitGraph& graph);

  std::vector<Section> sections;
  double seconds = 0;  ///< The length of the path, including the job's serial time.
};

}  // namespace octad::microbench
