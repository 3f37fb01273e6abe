#include <linux/mempolicy.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <set>
#include <thread>

#include "os/cgroup.hpp"
#include "runtime/engine.hpp"
#include "support/folder.hpp"
#include "support/gate.hpp"
#include "support/model.hpp"

namespace octad::test {
namespace {

using Cpus = std::vector<unsigned>;

// NOLINTBEGIN(concurrency-mt-unsafe): no runtime is alive while the environment changes.
class SyntheticMachine {
 public:
  explicit SyntheticMachine(const char* description) { setenv("HWLOC_SYNTHETIC", description, 1); }
  SyntheticMachine(const SyntheticMachine&) = delete;
  SyntheticMachine& operator=(const SyntheticMachine&) = delete;
  ~SyntheticMachine() { unsetenv("HWLOC_SYNTHETIC"); }
};
// NOLINTEND(concurrency-mt-unsafe)

void check_a_job(Runtime& runtime) {
  const auto job = map_reduce<std::size_t, int>([](std::size_t i, auto& emit) { emit(i % 50'000, 1); }, std::plus<>{});
  for (const Grouping grouping : {Grouping::hash, Grouping::sort}) {
    const auto result = run(runtime, job, indices(200'000), {.grouping = grouping});
    CHECK(std::ranges::count_if(result, [](const auto& pair) { return pair.value == 4; }) == 50'000);
  }
}

TEST_CASE("a runtime leaves the environment as it was") {
  const char* const before = secure_getenv("HWLOC_PLUGINS_PATH");
  const Runtime runtime;
  CHECK(secure_getenv("HWLOC_PLUGINS_PATH") == before);
}

TEST_CASE("two sockets make two pools, which share the workers evenly") {
  const SyntheticMachine machine("pack:2 numa:1 l3:1 l2:4 core:1 pu:1");
  Runtime runtime({.workers = 4});
  const RuntimeInfo info = runtime.info();
  REQUIRE(info.pools.size() == 2);
  CHECK((info.pools[0].cpus == Cpus{0, 1}));
  CHECK((info.pools[1].cpus == Cpus{4, 5}));
  CHECK(info.pools[1].numa_node == 1);
  check_a_job(runtime);
}

TEST_CASE("every core gets a worker before any gets two") {
  const SyntheticMachine machine("pack:1 l3:1 l2:4 core:1 pu:2");
  Runtime runtime({.workers = 5});
  CHECK((runtime.info().pools.at(0).cpus == Cpus{0, 2, 4, 6, 1}));
  check_a_job(runtime);
}

TEST_CASE("64 cores make a pool for each shared cache") {
  const SyntheticMachine machine("pack:2 numa:1 l3:4 l2:8 core:1 pu:2");
  Runtime runtime({.workers = 64});
  const RuntimeInfo info = runtime.info();
  CHECK(info.topology.starts_with("2 packages, 2 NUMA nodes, 64 cores, 128 hardware threads"));
  CHECK(info.pools.size() == 8);
  for (const auto& pool : info.pools) CHECK(pool.cpus.size() == 8);
  check_a_job(runtime);
}

cpu_set_t own_mask() {
  cpu_set_t mask;
  sched_getaffinity(0, sizeof mask, &mask);
  return mask;
}

// hwloc takes the synthetic machine for this one, whose first node is real. The system refuses the second.
TEST_CASE("pinned workers on several nodes get memory that prefers their own") {
  const cpu_set_t mask = own_mask();
  int policy = -1;
  if (!CPU_ISSET(0, &mask) || !CPU_ISSET(1, &mask) || syscall(SYS_get_mempolicy, &policy, 0, 0, 0, 0) != 0 ||
      policy != MPOL_DEFAULT)
    return;
  const SyntheticMachine machine("pack:2 numa:1 core:1 pu:1");
  setenv("HWLOC_THISSYSTEM", "1", 1);  // NOLINT(concurrency-mt-unsafe)
  for (const Pinning pinning : {Pinning::cores, Pinning::none}) {
    Runtime runtime({.workers = 2, .pinning = pinning});
    detail::Budget budget(engine_of(runtime).allocators());
    const detail::Buffer buffer({&budget, 0}, detail::MiB);
    REQUIRE(syscall(SYS_get_mempolicy, &policy, 0, 0, buffer.data(), MPOL_F_ADDR) == 0);
    CHECK((policy != MPOL_DEFAULT) == (pinning == Pinning::cores));
    CHECK(policy != MPOL_BIND);
    check_a_job(runtime);
  }
  unsetenv("HWLOC_THISSYSTEM");  // NOLINT(concurrency-mt-unsafe)
}

TEST_CASE("pinned workers each keep to a CPU of their own") {
  Runtime runtime({.pinning = Pinning::cores});
  Gate all(runtime.workers());
  const auto job = map_reduce<int, int>(
      [&](std::size_t, auto& emit) {
        all.knock_and_wait();
        const cpu_set_t mask = own_mask();
        emit(sched_getcpu(), CPU_COUNT(&mask));
      },
      std::plus<>{});
  const auto result = submit(runtime, job, indices(runtime.workers())).get();
  CHECK(std::ranges::count_if(result, [](const auto& pair) { return pair.value == 1; }) == runtime.workers());
}

TEST_CASE("a runtime stays inside its thread's affinity mask") {
  std::jthread([] {
    const auto cpu = static_cast<unsigned>(sched_getcpu());
    cpu_set_t mask;
    CPU_ZERO(&mask);
    CPU_SET(cpu, &mask);
    sched_setaffinity(0, sizeof mask, &mask);
    CHECK(Runtime().workers() == 1);
    CHECK((Runtime({.workers = 2}).info().pools.at(0).cpus == Cpus{cpu, cpu}));
    CHECK_THROWS_AS(Runtime({.cpus = {cpu + 1}}), Error);
  }).join();
}

TEST_CASE("the tightest cgroup quota counts, rounded up") {
  const Folder root;
  CHECK(detail::cgroup_cpu_quota(root.path()) == std::nullopt);
  SUBCASE("version 2") {
    root.write("proc/self/cgroup", "0::/outer/inner\n");
    root.write("sys/fs/cgroup/outer/inner/cpu.max", "max 100000\n");
    root.write("sys/fs/cgroup/outer/cpu.max", "250000 100000\n");
    root.write("sys/fs/cgroup/cpu.max", "800000 100000\n");
  }
  SUBCASE("version 1") {
    root.write("proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/docker/abc\n");
    root.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "300000\n");
    root.write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  }
  CHECK(detail::cgroup_cpu_quota(root.path()) == 3U);
}

TEST_CASE("available memory is the least that the system or a cgroup has left, with file cache counted as free") {
  const Folder root;
  root.write("proc/meminfo", "MemTotal: 900 kB\nMemFree: 10 kB\nMemAvailable: 500 kB\n");
  CHECK(detail::available_memory(root.path()) == 512'000);
  SUBCASE("version 2") {
    root.write("proc/self/cgroup", "0::/outer/inner\n");
    root.write("sys/fs/cgroup/outer/inner/memory.max", "max\n");
    root.write("sys/fs/cgroup/outer/memory.max", "100000\n");
    root.write("sys/fs/cgroup/outer/memory.current", "90000\n");
    root.write("sys/fs/cgroup/outer/memory.stat", "anon 60000\nactive_file 10000\ninactive_file 20000\n");
  }
  SUBCASE("version 1") {
    root.write("proc/self/cgroup", "4:memory:/docker/abc\n");
    root.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "100000\n");
    root.write("sys/fs/cgroup/memory/memory.usage_in_bytes", "90000\n");
    root.write("sys/fs/cgroup/memory/memory.stat", "inactive_file 1\ntotal_inactive_file 30000\n");
  }
  SUBCASE("version 2, with a soft limit") {
    root.write("proc/self/cgroup", "0::/\n");
    root.write("sys/fs/cgroup/memory.max", "200000\n");
    root.write("sys/fs/cgroup/memory.high", "40000\n");
  }
  SUBCASE("version 1, limited by an ancestor that the container cannot see") {
    root.write("proc/self/cgroup", "4:memory:/pod/abc\n");
    root.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
    root.write("sys/fs/cgroup/memory/memory.stat", "cache 0\nhierarchical_memory_limit 40000\n");
  }
  SUBCASE("version 1, in a subgroup of a container") {
    root.write("proc/self/cgroup", "4:memory:/docker/abc/jobs/one\n");
    root.write("sys/fs/cgroup/memory/jobs/one/memory.limit_in_bytes", "9223372036854771712\n");
    root.write("sys/fs/cgroup/memory/jobs/memory.limit_in_bytes", "40000\n");
  }
  CHECK(detail::available_memory(root.path()) == 40'000);
}

}  // namespace
}  // namespace octad::test
