#include "jobs/runner/findings.hpp"

#include <algorithm>
#include <string_view>
#include <utility>

#include "jobs/runner/runner.hpp"

namespace octad::apps {

Findings all_gather(Runner& runner, Findings own) {
  Cluster& cluster = runner.cluster();
  if (cluster.ranks() != 1) {
    const auto job =
        map_only<std::pair<std::size_t, std::uint64_t>, std::string_view>([](const Finding& finding, auto& emit) {
          emit({finding.file, finding.line}, finding.text);
        });
    const auto add = [&](const auto& piece) {
      for (const auto& [place, text] : piece) own.push_back({place.first, place.second, std::string(text)});
    };
    gather(cluster, runner.run_on(cluster, "findings", job, own), add, Cluster::everyone);
  }
  std::ranges::sort(own);
  own.erase(std::unique(own.begin(), own.end()), own.end());
  return own;
}

}  // namespace octad::apps
