#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace octad::script {

/// How the lanes' values of one tally make the loop's.
enum class Fold {
  sum,
  product,
  min,
  max,
  last_stamp,  ///< The largest, which takes the next tally along.
  last_value
};

/// A parfor as source code. Iterations are dealt to lanes, which are those of a vector or the threads of a device. All
/// that a lane has to tell, beside what it writes to arrays, is in its own few tallies, so lanes share nothing.
///
/// On the host it is a function `parfor(first, end, parameters, accumulators, arrays)` of `limits::host_lanes` lanes.
/// On a device it is `parfor(lane_step, step, end, parameters, accumulators, array...)`: each lane starts at its number
/// times `lane_step`, and goes on by `step`, at most to where the next starts if that is 1.
struct Kernel {
  /// Tally by tally, as they must be before the kernel runs.
  void clear(std::span<double> accumulators) const;
  /// Into one lane's.
  void fold(std::span<double> totals, std::span<const double> accumulators) const;
  [[nodiscard]] std::vector<double> empty_totals() const;
  /// The first tally is NaN until a check fails.
  static bool has_failed(std::span<const double> totals);

  std::string source{};  ///< It depends on the loop's text, but holds none of it, and none of its data.
  std::vector<double> parameters{};
  std::vector<Fold> folds{};
  bool is_long = false;  ///< Too long to optimise fully.
  std::size_t iterations = 0;
  double work = 0;  ///< Of one iteration; infinite if that is unknown.
};

}  // namespace octad::script
