#include "script/compile/kernel.hpp"

#include <algorithm>
#include <limits>

#include "script/interpret/scalar.hpp"

namespace octad::script {
namespace {

double identity_of(Fold fold) {
  if (fold == Fold::product) return 1;
  return fold == Fold::min || fold == Fold::max ? std::numeric_limits<double>::quiet_NaN() : -0.0;
}

}  // namespace

void Kernel::clear(std::span<double> accumulators) const {
  const std::size_t lanes = accumulators.size() / folds.size();
  for (std::size_t i = 0; i < folds.size(); ++i)
    std::ranges::fill(accumulators.subspan(i * lanes, lanes), identity_of(folds[i]));
}

void Kernel::fold(std::span<double> totals, std::span<const double> accumulators) const {
  const std::size_t lanes = accumulators.size() / folds.size();
  for (std::size_t i = 0; i < folds.size(); ++i) {
    double& total = totals[i];
    for (std::size_t place = i * lanes; place < (i + 1) * lanes; ++place) {
      const double accumulator = accumulators[place];
      if (folds[i] == Fold::sum) total += accumulator;
      if (folds[i] == Fold::product) total *= accumulator;
      if (folds[i] == Fold::min) total = smaller(total, accumulator);
      if (folds[i] == Fold::max) total = larger(total, accumulator);
      if (folds[i] == Fold::last_stamp && accumulator > total)
        total = accumulator, totals[i + 1] = accumulators[place + lanes];
    }
  }
}

std::vector<double> Kernel::empty_totals() const {
  std::vector<double> totals(folds.size());
  clear(totals);
  return totals;
}

bool Kernel::has_failed(std::span<const double> totals) { return !is_nan(totals.front()); }

}  // namespace octad::script
