#include "suite/parts.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <octad/octad.hpp>

#include "algorithms/hash_table.hpp"
#include "algorithms/record_sorter.hpp"
#include "algorithms/sampling.hpp"
#include "memory/tuning.hpp"
#include "os/descriptor.hpp"
#include "records/chain.hpp"
#include "scheduler/priority_queue.hpp"
#include "synthetic/synthetic_job.hpp"

namespace octad::microbench {
namespace {

using StoredPair = detail::RecordOf<SyntheticJob>;

/// The synthetic job's kernels, and a block of its records with `keys` keys.
struct Fixture {
  Fixture(std::size_t count, std::size_t keys) {
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint64_t group = detail::random_below(keys, i);
      records.push_back({{group * SyntheticJob{}.multiplier, group}, i});
    }
  }
  [[nodiscard]] detail::Records view() const {
    return {reinterpret_cast<const std::byte*>(records.data()), records.size()};
  }
  void report(benchmark::State& state) const { set_rates(state, records.size() * sizeof(StoredPair), records.size()); }

  const SyntheticJob job{};
  const detail::MapKernels<SyntheticJob, detail::ElementAccess<Record>> kernels{job};
  detail::Budget budget{std::make_shared<detail::NodeAllocators>(1)};
  detail::Memory memory{&budget};
  std::vector<StoredPair> records;
};

std::size_t argument_of(const benchmark::State& state) { return static_cast<std::size_t>(state.range(0)); }

// Times the priority queue. Each reported item is one unit, pushed and popped. Several threads share one pool's queue.
void queue(benchmark::State& state) {
  static detail::PriorityQueue units(1);
  constexpr std::uint32_t burst = 60;
  while (state.KeepRunning()) {
    for (std::uint32_t i = 0; i < burst; ++i)
      units.push({nullptr, i, static_cast<detail::Level>(i % detail::levels)}, 0);
    for (std::uint32_t popped = 0; popped < burst;) popped += units.pop(0) ? 1U : 0U;
  }
  set_rates(state, burst * sizeof(detail::WorkUnit), burst);
}

// Times double-buffered staging. Each reported item is one half of a staging area, which is filled from a file in
// memory and handed to a map that does nothing.
void staging_hand_over(benchmark::State& state) {
  const std::string text(32 * detail::MiB, '\n');
  const detail::Descriptor file(memfd_create("input", MFD_CLOEXEC), "cannot make a file in memory");
  if (write(file.get(), text.data(), text.size()) != std::ssize(text))
    return state.SkipWithError("cannot fill the file");
  Runtime runtime({.local_store = argument_of(state) * detail::KiB});
  const auto job = map_only<int, int>([](const Chunk& /*chunk*/, auto& /*emit*/) {});
  std::uint64_t halves = 0;
  while (state.KeepRunning()) {
    lseek(file.get(), 0, SEEK_SET);
    halves = run(runtime, job, chunks({Reader("input", file.get())})).stats().units.map;
  }
  set_rates(state, text.size(), halves);
}

void hash_table(benchmark::State& state) {
  const Fixture block(detail::MiB, argument_of(state));
  detail::HashTable table(block.kernels, block.memory, 1, detail::HashTable::Keys::copied);
  while (state.KeepRunning()) {
    table.clear(table.size());
    table.absorb(block.view());
  }
  block.report(state);
}

// Hashes, counts and scatters a block of records, as a partition unit does.
void partition_scatter(benchmark::State& state) {
  const Fixture block(detail::tuning::slab_bytes / sizeof(StoredPair), detail::MiB);
  const detail::Buffer page(block.memory, detail::tuning::slab_bytes);
  std::vector<std::uint64_t> hashes(block.records.size());
  std::vector<std::uint32_t> buckets(hashes.size());
  std::vector<detail::Room> rooms(argument_of(state));
  while (state.KeepRunning()) {
    std::vector<std::size_t> counts(rooms.size());
    block.kernels.hash(block.view(), 1, hashes.data());
    for (std::size_t i = 0; i < hashes.size(); ++i) {
      ++counts[buckets[i] = static_cast<std::uint32_t>(detail::scale_to(rooms.size(), hashes[i]))];
    }
    std::byte* next = page.data();
    for (std::size_t i = 0; i < rooms.size(); ++i)
      rooms[i] = {std::exchange(next, next + counts[i] * sizeof(StoredPair)), next};
    block.kernels.scatter(block.view(), buckets.data(), rooms.data());
  }
  block.report(state);
}

void quick_sort(benchmark::State& state) {
  const Fixture block(argument_of(state), ~std::size_t{0});
  detail::RecordSorter sorter(block.kernels.order(), block.memory);
  while (state.KeepRunning()) {
    const std::span entries = sorter.entries(block.view().data, block.records.size(), sizeof(StoredPair));
    sorter.sort(entries);
    detail::ChainWriter out(block.memory, block.kernels.shape().record, entries.size() * sizeof(StoredPair));
    block.kernels.gather(entries, out);
  }
  block.report(state);
}

class WholeInlet final : public detail::Inlet {
 public:
  explicit WholeInlet(std::span<const StoredPair> run)
      : rest_{reinterpret_cast<const std::byte*>(run.data()), run.size()} {}
  detail::Records next() override { return std::exchange(rest_, {}); }

 private:
  detail::Records rest_;
};

void merge(benchmark::State& state) {
  Fixture block(argument_of(state), ~std::size_t{0});
  const std::span both(block.records);
  const std::array runs{both.first(both.size() / 2), both.subspan(both.size() / 2)};
  for (const std::span run : runs) std::ranges::sort(run, {}, &StoredPair::key);
  while (state.KeepRunning()) {
    WholeInlet left(runs[0]);
    WholeInlet right(runs[1]);
    detail::ChainWriter out(block.memory, block.kernels.shape().record, both.size_bytes());
    block.kernels.merge(left, right, out);
  }
  block.report(state);
}

}  // namespace

void register_parts() {
  const auto add = [](const char* name, auto function, const char* argument, std::initializer_list<int> values) {
    auto* const added = benchmark::RegisterBenchmark(name, function)->ArgName(argument)->Unit(benchmark::kMicrosecond);
    for (const int value : values) added->Arg(value);
    return added;
  };
  benchmark::RegisterBenchmark("part/queue", queue)->Threads(1)->Threads(2)->UseRealTime();
  add("part/staging_hand_over", staging_hand_over, "local_store_KiB", {0, 256})->UseRealTime();
  add("part/hash_table", hash_table, "keys", {100, 10'000, 1'000'000});
  add("part/partition_scatter", partition_scatter, "buckets", {8, 256, 1024});
  add("part/quick_sort", quick_sort, "records", {2048, 65'536});
  add("part/merge", merge, "records", {65'536});
}

}  // namespace octad::microbench
