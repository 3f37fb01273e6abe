#include <doctest/doctest.h>

#include <numeric>
#include <thread>

#include "cluster/setups.hpp"
#include "cpu/node_share.hpp"
#include "mpi/mpi_network.hpp"

namespace octad::test {
namespace {

std::vector<std::size_t> ids(Setup& setup, std::size_t most) {
  std::vector<std::size_t> all(setup.input_size(most));
  const std::size_t range = setup.below(2) == 0 ? 50 : 100'000;
  for (std::size_t& id : all) id = setup.skewed(range);
  if (setup.below(4) == 0) std::ranges::sort(all);
  return all;
}

void check_on_ranks(Cluster& cluster, Setup& setup, const auto& job, const auto& items, auto expect) {
  const auto result = run(cluster, job, share_of(items), setup.options);
  check_pairs(setup, job, items, gathered(cluster, result), result.stats(), expect);
}

constexpr auto emit_text = [](std::size_t id, auto& emit) { emit(string_for(id / 3), string_for(id)); };
constexpr auto emit_number = [](std::size_t id, auto& emit) { emit(id, 1); };
constexpr auto sum_of_values = [](const auto& values, auto out) { out(std::reduce(values.begin(), values.end())); };
constexpr auto each_value = [](const auto& values, auto out) { std::ranges::for_each(values, out); };

TEST_CASE("ranks combine as the serial model does") {
  for_each_cluster_setup([](Cluster& cluster, Setup& setup) {
    check_on_ranks(cluster, setup, map_reduce<std::size_t, int>(emit_number, std::plus<>{}), ids(setup, 60'000),
                   sum_of_values);
    const auto by_text = [](std::size_t id, auto& emit) { emit({string_for(id), static_cast<int>(id % 2)}, id); };
    check_on_ranks(cluster, setup, map_reduce<std::pair<std::string_view, int>, std::size_t>(by_text, std::plus<>{}),
                   ids(setup, 20'000), sum_of_values);
  });
}

TEST_CASE("ranks keep every pair of a map-only job") {
  for_each_cluster_setup([](Cluster& cluster, Setup& setup) {
    check_on_ranks(cluster, setup, map_only<std::string_view, std::string_view>(emit_text), ids(setup, 20'000),
                   each_value);
  });
}

TEST_CASE("in a stable job, values keep the order of the whole input") {
  for_each_cluster_setup([](Cluster& cluster, Setup& setup) {
    setup.options.stable = true;
    const auto digest = [](const auto& values) {
      std::uint64_t all = 0;
      for (const std::size_t value : values) all = all * 1'000'003 + value;
      return all;
    };
    const auto by_rest = [](std::size_t id, auto& emit) { emit(id % 500, id); };
    check_on_ranks(
        cluster, setup,
        map_group<std::size_t, std::size_t>(by_rest, [&](std::size_t, auto values) { return digest(values); }),
        ids(setup, 8'000), [&](const auto& values, auto out) { out(digest(values)); });
    const auto keep_last = [](std::string_view /*earlier*/, std::string_view later) { return later; };
    check_on_ranks(cluster, setup, map_reduce<std::string_view, std::string_view>(emit_text, keep_last),
                   ids(setup, 8'000), [](const auto& values, auto out) { out(values.back()); });
  });
}

struct ByRemainder {
  using Key = std::size_t;
  using Value = int;
  static void map(std::size_t id, auto& emit) { emit(id, 1); }
  static Value combine(Value a, Value b) { return a + b; }
  static std::size_t partition(Key key, std::size_t partitions) { return key % partitions; }
  static std::size_t key_range() { return 100'000; }
};

TEST_CASE("a job's own partitions lie on the ranks in their order") {
  for_each_cluster_setup([](Cluster& cluster, Setup& setup) {
    const auto items = ids(setup, 20'000);
    setup.options.sorted = true;
    const auto result = run(cluster, ByRemainder{}, share_of(items), setup.options);
    setup.options.partitions = result.partitions();
    CHECK((gathered(cluster, result) == pairs_of(run(setup.runtime, ByRemainder{}, items, setup.options))));
  });
}

TEST_CASE("a result is chained where it lies, and can be gathered to any one rank") {
  for_each_cluster_setup([](Cluster& cluster, Setup& setup) {
    const auto items = ids(setup, 30'000);
    const auto count = map_reduce<std::size_t, int>(emit_number, std::plus<>{});
    const auto by_count =
        map_reduce<int, std::size_t>([](const auto& pair, auto& emit) { emit(pair.value, pair.key); }, std::plus<>{});
    const auto result = run(cluster, by_count, run(cluster, count, share_of(items), setup.options), {.sorted = true});
    auto expected = pairs_of(run(setup.runtime, by_count, run(setup.runtime, count, items), {.sorted = true}));
    CHECK(result.stats().groups == expected.size());
    const auto to = static_cast<unsigned>(setup.below(cluster.ranks()));
    if (cluster.rank() != to) expected.clear();
    CHECK((gathered(cluster, result, to) == expected));
  });
}

TEST_CASE("keys are spread evenly over the ranks, also if they are sorted and one rank maps them all") {
  Cluster cluster = cluster_of(MPI_COMM_WORLD);
  constexpr std::size_t size = 200'000;
  for (const bool sorted : {false, true}) {
    const Stats stats = run(cluster, map_reduce<std::size_t, std::size_t>(emit_number, std::plus<>{}),
                            indices(cluster.rank() == 0 ? size : 0), {.sorted = sorted})
                            .stats();
    CHECK(stats.ranks == cluster.ranks());
    CHECK(stats.map_balance == doctest::Approx(cluster.ranks()));
    CHECK(stats.reduce_balance < 1.1);
    const double leaving = 16.0 * size * (cluster.ranks() - 1) / cluster.ranks();
    CHECK(static_cast<double>(stats.sent_bytes) == doctest::Approx(leaving).epsilon(0.1));
  }
}

TEST_CASE("messages stay within the memory bound, even if one item emits far more") {
  Cluster cluster = cluster_of(MPI_COMM_WORLD, {.workers = 1});
  constexpr std::size_t pairs = 1'000'000;
  constexpr std::size_t memory = 4 << 20;
  const auto job = map_only<std::uint64_t, std::size_t>([](std::size_t item, auto& emit) {
    for (std::uint64_t pair = 0; pair < pairs; ++pair) emit(pair * 0x9E3779B97F4A7C15, item);
  });
  const auto result = run(cluster, job, indices(1), {.sorted = true, .memory = memory});
  CHECK(result.stats().groups == pairs * cluster.ranks());
  CHECK(result.stats().spilled_bytes > 0);
  CHECK(result.stats().peak_bytes <= memory * 5 / 4);
  CHECK(std::ranges::is_sorted(result, {}, [](const auto& pair) { return pair.key; }));
}

TEST_CASE("a rank that receives long records takes fewer workers too") {
  Cluster cluster = cluster_of(MPI_COMM_WORLD, {.workers = 8});
  const std::string value(3 << 20, 'x');
  std::atomic<int> at_work = 0;
  const auto job = map_group<std::size_t, std::string_view>([&](std::size_t key, auto& emit) { emit(key, value); },
                                                            [&](std::size_t /*key*/, auto /*values*/) {
                                                              const int together = ++at_work;
                                                              std::this_thread::sleep_for(std::chrono::milliseconds(2));
                                                              return --at_work, together;
                                                            });
  const auto result = run(cluster, job, indices(cluster.rank() == 0 ? 20 : 0), {.memory = 32 << 20});
  CHECK(result.stats().groups == 20);
  for (const auto& [key, together] : result) CHECK(together == 1);
}

TEST_CASE("ranks on one machine divide its CPUs") {
  Cluster cluster = cluster_of(MPI_COMM_WORLD);
  const std::vector<unsigned> allowed = detail::allowed_cpus();
  const auto each_cpu = map_reduce<unsigned, int>(
      [](const RuntimeInfo::Pool& pool, auto& emit) {
        for (const unsigned cpu : pool.cpus) emit(cpu, 1);
      },
      std::plus<>{});
  const auto workers_on = gathered(cluster, run(cluster, each_cpu, cluster.runtime().info().pools));
  if (allowed.size() < cluster.ranks()) {
    CHECK(cluster.runtime().workers() == 1);
  } else {
    for (const auto& [cpu, workers] : workers_on) CHECK(workers == 1);
  }

  CHECK(detail::with_share_of({0, 4, 1, 5, 2, 6}, 1, 3, {}).cpus == std::vector{1U, 5U});
  CHECK(detail::with_share_of({0, 1}, 1, 2, {.cpus = {0}}).cpus == std::vector{0U});
}

TEST_CASE("a cluster leaves its communicator alone, and may be one of several") {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, 0, &half);
  MPI_Comm_set_errhandler(half, MPI_ERRORS_RETURN);
  int mine = 0;
  MPI_Request waiting = MPI_REQUEST_NULL;
  MPI_Irecv(&mine, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, half, &waiting);
  Cluster cluster = cluster_of(half);
  CHECK(run(cluster, map_reduce<std::size_t, int>(emit_number, std::plus<>{}), indices(99)).stats().pairs ==
        99 * cluster.ranks());
  const int sent = 7;
  MPI_Send(&sent, 1, MPI_INT, static_cast<int>(cluster.rank()), 0, half);
  MPI_Wait(&waiting, MPI_STATUS_IGNORE);
  CHECK(mine == sent);
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  MPI_Comm_get_errhandler(half, &handler);
  CHECK((handler == MPI_ERRORS_RETURN));
  MPI_Errhandler_free(&handler);
  MPI_Comm_free(&half);
  CHECK_THROWS_AS(cluster_of(MPI_COMM_NULL), Error);
}

// CTest runs this case by itself, on two ranks.
TEST_CASE("a message of over 2^31 bytes arrives whole" * doctest::skip()) {
  const auto network = detail::mpi_network(MPI_COMM_WORLD);
  constexpr std::size_t size = (std::size_t{1} << 31) + 12'345;
  constexpr std::size_t stride = 1'000'003;
  // Untouched pages take no memory at the sender.
  const std::unique_ptr<std::byte, decltype(&std::free)> memory(static_cast<std::byte*>(std::calloc(size, 1)),
                                                                std::free);
  const std::span message(memory.get(), size);
  const auto mark = [](std::size_t from_end) { return static_cast<std::byte>(1 + from_end % 251); };
  detail::Network::Pending pending;
  if (network->rank() == 0) {
    for (std::size_t from_end = 1; from_end <= size; from_end += stride) message[size - from_end] = mark(from_end);
    pending = network->send(1, message);
  }
  while (!pending) {
    const auto arrival = network->probe(0);
    if (!arrival) continue;
    CHECK(arrival->bytes == size);
    pending = network->receive(0, message);
  }
  while (!pending->done()) {
  }
  for (std::size_t from_end = 1; from_end <= size; from_end += stride)
    CHECK(message[size - from_end] == mark(from_end));
}

}  // namespace
}  // namespace octad::test
