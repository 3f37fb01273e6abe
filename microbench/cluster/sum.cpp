// Times a sum over 10 million keys on a cluster. Run it on two ranks of one worker and on one rank of two workers, and
// compare the times.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <octad/mpi.hpp>
#include <random>
#include <vector>

namespace {

using Record = octad::Pair<std::uint64_t, std::uint64_t>;

double median_seconds(octad::Cluster& cluster) {
  constexpr std::size_t all_records = 32'000'000;
  constexpr std::uint64_t keys = 10'000'000;
  std::mt19937_64 random(cluster.rank());
  std::vector<Record> records(all_records / cluster.ranks());
  for (Record& record : records) record = {random() % keys * 0x9E3779B97F4A7C15, 1};
  const auto job = octad::map_reduce<std::uint64_t, std::uint64_t>(
      [](const Record& record, auto& emit) { emit(record.key, record.value); }, std::plus<>{});
  std::array<double, 5> times{};
  for (double& seconds : times) {
    cluster.together([] {});
    seconds = octad::run(cluster, job, records).stats().seconds;
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

}  // namespace

int main(int argc, char** argv) {
  int threads = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threads);
  octad::Cluster cluster = octad::cluster_of(MPI_COMM_WORLD);
  const double seconds = median_seconds(cluster);
  if (cluster.rank() == 0) fmt::print("{:.3f}\n", seconds);
  MPI_Finalize();
}
