#include <doctest/doctest.h>

#include <stdexcept>
#include <thread>

#include "cluster/setups.hpp"
#include "support/folder.hpp"

namespace octad::test {
namespace {

enum class Step { none, map, combine, reduce };

struct Fragile {
  using Key = std::uint64_t;
  using Value = int;

  void map(std::size_t index, auto& emit) const {
    if (index >= 5000) check(Step::map);
    emit(index % 4000 * 0x9E3779B97F4A7C15, 1);
  }
  [[nodiscard]] Value combine(Value a, Value b) const { return check(Step::combine), a + b; }
  [[nodiscard]] Value reduce(Key /*key*/, std::span<const Value> values) const {
    return check(Step::reduce), values[0];
  }
  void check(Step step) const {
    if (step == failing) throw std::domain_error("it broke");
  }

  Step failing = Step::none;
};

/// Checks that `work` throws the original exception on rank `culprit` and an `Error` on the others, and that the
/// cluster can still run a job afterwards.
void check_raised(Cluster& cluster, unsigned culprit, const std::function<void()>& work) {
  if (cluster.rank() == culprit) {
    CHECK_THROWS_WITH_AS(work(), "it broke", std::domain_error);
  } else {
    CHECK_THROWS_WITH_AS(work(), "it broke", Error);
  }
  CHECK(run(cluster, Fragile{}, indices(5000), {.sorted = true}).stats().groups == 4000);
}

TEST_CASE("an exception in a job is raised on every rank") {
  for_each_cluster_setup([](Cluster& cluster, Setup& setup) {
    const auto culprit = static_cast<unsigned>(setup.below(cluster.ranks()));
    setup.options.partitions = 0;
    for (const Step step : {Step::map, Step::combine, Step::reduce}) {
      const Fragile job{cluster.rank() == culprit ? step : Step::none};
      // When map fails, the input is so large that the other ranks would never finish by themselves.
      const std::size_t size = step == Step::map ? std::size_t{1} << 60 : 20'000;
      check_raised(cluster, culprit, [&] { run(cluster, job, indices(size), setup.options); });
    }
  });
}

TEST_CASE("a job that sends nothing stops with its first rank too") {
  Cluster cluster = cluster_of(MPI_COMM_WORLD);
  const auto job = map_only<int, int>([&](std::size_t /*index*/, auto& /*emit*/) {
    if (cluster.rank() == 0) throw std::domain_error("it broke");
  });
  check_raised(cluster, 0, [&] { run(cluster, job, indices(std::size_t{1} << 60)); });
}

TEST_CASE("an exception between jobs, or in a consumer, is raised on every rank") {
  Cluster cluster = cluster_of(MPI_COMM_WORLD);
  const unsigned last = cluster.ranks() - 1;
  const auto fail_on_last = [&] {
    if (cluster.rank() == last) throw std::domain_error("it broke");
  };
  check_raised(cluster, last, [&] { cluster.together(fail_on_last); });
  check_raised(cluster, last, [&] {
    cluster.together([&] {
      fail_on_last();
      cluster.together([&] { run(cluster, Fragile{}, indices(10)); });
      CHECK(false);
    });
  });
  const auto many =
      run(cluster, map_only<std::size_t, int>([](std::size_t key, auto& emit) { emit(key, 0); }), indices(200'000));
  for (const unsigned to : {last, Cluster::everyone}) {
    check_raised(cluster, last, [&] {
      gather(
          cluster, many, [&](const auto& /*piece*/) { fail_on_last(); }, to);
    });
  }
}

TEST_CASE("ranks that are out of step get an error") {
  Cluster cluster = cluster_of(MPI_COMM_WORLD);
  const auto result = run(cluster, Fragile{}, indices(10));
  CHECK_THROWS_WITH_AS(gathered(cluster, result, cluster.ranks()), doctest::Contains("there is no rank"), Error);
  std::thread([&] { CHECK_THROWS_AS(run(cluster, Fragile{}, indices(10)), Error); }).join();
  CHECK_THROWS_AS(spawn(cluster.runtime(), [&] { run(cluster, Fragile{}, indices(10)); }).get(), Error);
  const auto gather_again = [&](const auto& piece) { gathered(cluster, piece); };
  CHECK_THROWS_WITH_AS(gather(cluster, result, gather_again), doctest::Contains("cannot use the cluster"), Error);
  if (cluster.ranks() == 1) return;

  const bool odd_one = cluster.rank() == 1;
  const auto check_refused = [](const std::function<void()>& work, const char* why) {
    CHECK_THROWS_WITH_AS(work(), doctest::Contains(why), Error);
  };
  check_refused([&] { run(cluster, Fragile{}, indices(10), {.sorted = odd_one}); }, "rank 1 differs");
  check_refused([&] { run(cluster, Fragile{}, share_of(indices(odd_one ? 9 : 10))); }, "rank 1 differs");
  check_refused([&] { gathered(cluster, result, odd_one ? 1 : 0); }, "the ranks differ");
  check_refused([&] { run(cluster, Fragile{}, indices(10), {.backend = odd_one ? Backend::cuda : Backend::cpu}); },
                "cannot run on cuda");
  check_refused([&] { cluster.together([&] { odd_one ? void() : void(run(cluster, Fragile{}, indices(10))); }); },
                "rank 1 left out a call");
  check_refused([&] { cluster_of(MPI_COMM_WORLD, {.local_store = odd_one ? 1U : 0U}); }, "a local store holds");

  const Folder folder;
  const auto lines = map_only<int, int>([](std::string_view /*line*/, auto& /*emit*/) {});
  const auto file = folder.write("text", std::string(8000, odd_one ? 'x' : '\n'));
  check_refused([&] { run(cluster, lines, share_of(file_lines(file))); }, "text: it is not the same on all ranks");
  check_refused([&] { run(cluster, lines, share_of(file_lines(odd_one ? folder.path() / "no" : file))); },
                "No such file");
}

}  // namespace
}  // namespace octad::test
