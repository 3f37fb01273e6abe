#pragma once

#include <cstddef>
#include <octad/source.hpp>
#include <string>
#include <vector>

namespace octad::microbench {

/// A recorded job: what each unit took, and what it waited for.
struct UnitGraph {
  struct Node {
    std::string kind{};  ///< Empty for a join, which takes no worker and no time.
    double seconds = 0;  ///< Without the units that ran inside it.
    double bytes = 0;    ///< Read from and written to memory.
    int level = 0;       ///< Lower is more urgent.
    std::vector<std::size_t> after{};
  };

  /// From the JSON that `Trace::write` makes. Throws an `Error` that names the reader.
  static UnitGraph read(Reader reader);

  std::vector<Node> nodes;    ///< Each after those that it waits for; otherwise in the order in which they started.
  double serial_seconds = 0;  ///< Before the first unit and after the last.
  double recorded_seconds = 0;
  unsigned recorded_workers = 0;
};

}  // namespace octad::microbench
