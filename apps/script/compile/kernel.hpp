#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace octad::script {

/// How the lanes' values of one accumulator combine into the loop's total.
enum class Fold {
  sum,
  product,
  min,
  max,
  last_stamp,  ///< The largest value wins, and brings along its lane's `last_value`, which is the next accumulator.
  last_value
};

/// A parfor as source code. Its iterations are spread over SIMD lanes: those of a vector loop on the host, or the
/// threads of a device. Apart from its writes to arrays, all that a lane produces is in a few accumulators of its own,
/// so lanes share nothing.
///
/// On the host, the kernel is a function `parfor(first, end, parameters, accumulators, arrays)` with
/// `limits::host_lanes` lanes. On a device it is `parfor(lane_step, step, end, parameters, accumulators, array...)`.
/// There each lane starts at its number times `lane_step` and advances by `step`. If `step` is 1, it stops where the
/// next lane starts.
struct Kernel {
  /// Sets each accumulator to the identity of its fold. The span holds accumulator 0 of every lane, then accumulator 1,
  /// and so on.
  void clear(std::span<double> accumulators) const;
  /// Folds the accumulators of any number of lanes into `totals`, which has one element for each accumulator.
  void fold(std::span<double> totals, std::span<const double> accumulators) const;
  [[nodiscard]] std::vector<double> empty_totals() const;
  /// Accumulator 0 is NaN until a run-time check fails.
  static bool has_failed(std::span<const double> totals);

  std::string source{};  ///< The code depends on the loop's structure, but holds none of its names or data.
  std::vector<double> parameters{};
  std::vector<Fold> folds{};
  bool is_long = false;  ///< Whether the body is too long to optimise fully.
  std::size_t iterations = 0;
  double work = 0;  ///< The nodes that one iteration evaluates; infinite if that is unknown.
};

}  // namespace octad::script
