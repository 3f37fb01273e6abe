// Times octad beside its C++ peers on 1, 2, 4, ... and all cores, for about SECONDS, and writes the figures to FOLDER.
// The contenders' programs must lie beside this one.
#include <algorithm>
#include <cmath>
#include <iostream>
#include <octad/error.hpp>

#include "kit/report.hpp"
#include "kit/trials.hpp"

int main(int count, char** arguments) try {
  using namespace octad::microbench::kit;
  using octad::detail::Clock;
  if (count != 3 && count != 4) throw octad::Error("usage: octad-scaling FOLDER SECONDS [SCALE]");
  const double scale = count == 4 ? std::stod(arguments[3]) : 1;
  if (!(scale > 0 && scale <= 1000)) throw octad::Error("the scale must be above 0, and at most 1000");
  const auto end = Clock::now() + std::chrono::seconds(std::stoi(arguments[2]));
  const Trials trials(std::filesystem::read_symlink("/proc/self/exe").parent_path(), end);

  const std::vector<Case> cases = all_cases();
  std::vector<Outcome> outcomes;
  for (Case next : cases) {
    next.input.size = static_cast<std::uint64_t>(std::ceil(scale * static_cast<double>(next.input.size)));
    // Some time is held back, since a later case may need more than its share for a single round.
    const auto share = (end - Clock::now()) / static_cast<long>(cases.size() - outcomes.size() + 3);
    outcomes.push_back(trials.measure(next, Clock::now() + share));
    write_report(arguments[1], outcomes, trials.core_counts());
  }
  return std::ranges::all_of(outcomes, [](const Outcome& one) { return one.failure.empty() && !one.samples.empty(); })
             ? 0
             : 1;
} catch (const std::exception& error) {
  std::cerr << "octad-scaling: " << error.what() << '\n';
  return 2;
}
