#pragma once

#include <cstddef>
#include <octad/source.hpp>
#include <string>
#include <vector>

namespace octad::microbench {

/// A recorded job: how long each unit took, and which units it waited for.
struct UnitGraph {
  struct Node {
    std::string kind{};  ///< Empty for a join, which takes no worker and no time.
    double seconds = 0;  ///< The unit's own time, without the units that ran inside it.
    double bytes = 0;    ///< The bytes that the unit read from memory and wrote to it.
    int level = 0;       ///< A lower level is more urgent.
    std::vector<std::size_t> after{};
  };

  /// Reads the JSON that `Trace::write` makes. If that is not valid, it throws an `Error` that names the reader.
  static UnitGraph read(Reader reader);

  /// Each node comes after those that it waits for. Apart from that, they are in the order in which they started.
  std::vector<Node> nodes;
  double serial_seconds = 0;  ///< The time before the first unit and after the last.
  double recorded_seconds = 0;
  unsigned recorded_workers = 0;
  std::string busiest_lock{};  ///< Empty for a trace that does not say.
  double lock_seconds = 0;     ///< How long that was held.
};

}  // namespace octad::microbench
