#pragma once

#include <string>
#include <vector>

#include "predict/unit_graph.hpp"

namespace octad::microbench {

/// The seconds that the job would take on `workers`, which share a `bandwidth` of bytes a second. It may be infinite.
double replay(const UnitGraph& graph, unsigned workers, double bandwidth);

/// What one of `nodes` sends, if the records that were grouped are spread evenly over them.
double bytes_sent_by_node(const UnitGraph& graph, unsigned nodes);

/// The longest chain of dependent units: what no number of workers can shorten.
struct CriticalPath {
  /// Units of one kind in a row.
  struct Section {
    std::string kind;
    std::size_t units = 0;
    double seconds = 0;
  };

  explicit CriticalPath(const UnitGraph& graph);

  std::vector<Section> sections;
  double seconds = 0;  ///< With the job's serial time.
};

}  // namespace octad::microbench
