#pragma once

#include <functional>
#include <octad/mpi.hpp>

#include "support/model.hpp"
#include "support/setups.hpp"

namespace octad::test {

/// Calls `check` for each combination of staging (ordinary, tiny, strict or spilling), grouping, and sorted or not. The
/// ranks have the same seeds, but different numbers of workers.
void for_each_cluster_setup(const std::function<void(Cluster&, Setup&)>& check);

/// Returns the pairs of all ranks' parts of `result`.
template <class Key, class Value>
auto gathered(Cluster& cluster, const Result<Key, Value>& result, unsigned to = Cluster::everyone) {
  decltype(pairs_of(result)) all;
  gather(
      cluster, result, [&](const auto& piece) { std::ranges::move(pairs_of(piece), std::back_inserter(all)); }, to);
  return all;
}

}  // namespace octad::test
