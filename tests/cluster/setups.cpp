#include "cluster/setups.hpp"

#include <array>

#include "support/arithmetic.hpp"

namespace octad::test {

void for_each_cluster_setup(const std::function<void(Cluster&, Setup&)>& check) {
  enum Staging { ordinary, tiny, strict, spilling };
  constexpr std::array<std::size_t, 6> partition_counts{0, 0, 0, 1, 7, 256};
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  std::uint64_t seed = first_seed();
  for (const Staging staging : {ordinary, tiny, strict, spilling}) {
    Cluster cluster = cluster_of(MPI_COMM_WORLD, {.workers = 1 + static_cast<unsigned>(rank + staging) % 3,
                                                  .local_store = staging == strict ? 64 * detail::KiB : 0});
    if (staging == tiny || staging == spilling) shrink(cluster.runtime());
    for (const Grouping grouping : {Grouping::automatic, Grouping::hash, Grouping::sort}) {
      for (const bool sorted : {false, true}) {
        Setup setup{cluster.runtime(), {.grouping = grouping, .sorted = sorted}, std::mt19937_64(++seed)};
        setup.options.partitions = partition_counts.at(setup.below(partition_counts.size()));
        if (staging == spilling) setup.options.memory = (128 + setup.below(256)) * detail::KiB;
        CAPTURE(staging);
        CAPTURE(grouping);
        CAPTURE(sorted);
        CAPTURE(seed);
        if (is_sampled(seed)) check(cluster, setup);
      }
    }
  }
}

}  // namespace octad::test
