#include "script/compile/kernel.hpp"

#include <algorithm>
#include <limits>

#include "script/interpret/scalar.hpp"

namespace octad::script {
namespace {

double neutral_for(Fold fold) {
  if (fold == Fold::product) return 1;
  return fold == Fold::min || fold == Fold::max ? std::numeric_limits<double>::quiet_NaN() : -0.0;
}

}  // namespace

void Kernel::clear(std::span<double> tallies) const {
  const std::size_t lanes = tallies.size() / folds.size();
  for (std::size_t i = 0; i < folds.size(); ++i)
    std::ranges::fill(tallies.subspan(i * lanes, lanes), neutral_for(folds[i]));
}

void Kernel::fold(std::span<double> totals, std::span<const double> tallies) const {
  const std::size_t lanes = tallies.size() / folds.size();
  for (std::size_t i = 0; i < folds.size(); ++i) {
    double& total = totals[i];
    for (std::size_t place = i * lanes; place < (i + 1) * lanes; ++place) {
      const double tally = tallies[place];
      if (folds[i] == Fold::sum) total += tally;
      if (folds[i] == Fold::product) total *= tally;
      if (folds[i] == Fold::min) total = smaller(total, tally);
      if (folds[i] == Fold::max) total = larger(total, tally);
      if (folds[i] == Fold::latest && tally > total) total = tally, totals[i + 1] = tallies[place + lanes];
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
