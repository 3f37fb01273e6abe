#include "machine.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <map>
#include <numeric>

#include "block.hpp"

namespace simulator {
namespace {

std::string variable(const char* name, const char* otherwise) {
  const char* const value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe)
  return value != nullptr ? value : otherwise;
}

Settings settings_from_environment() {
  const std::map<std::string, Plant> plants{{"", Plant::nothing},
                                            {"missing-barrier", Plant::missing_barrier},
                                            {"missing-event-wait", Plant::missing_event_wait},
                                            {"non-atomic-insert", Plant::non_atomic_insert}};
  return {.seed = std::stoull(variable("OCTAD_SIM_SEED", "1")),
          .devices = std::stoi(variable("OCTAD_SIM_DEVICES", "1")),
          .failing_call = std::stoull(variable("OCTAD_SIM_FAIL", "0")),
          .plant = plants.at(variable("OCTAD_SIM_PLANT", ""))};
}

void write_counts() {
  const Counts all = counts();
  std::ofstream(variable("OCTAD_SIM_COUNTS", ""))
      << R"({"bytes_in":)" << all.bytes_in << R"(,"bytes_out":)" << all.bytes_out << R"(,"global_atomics":)"
      << all.operations.global_atomics << R"(,"largest_grid":)" << (all.grids.empty() ? 0 : std::ranges::max(all.grids))
      << "}\n";
}

}  // namespace

int usual_multiprocessors() { return std::stoi(variable("OCTAD_SIM_MULTIPROCESSORS", "1")); }

Machine& Machine::instance() {
  static Machine& machine = *[] {
    auto* const made = new Machine;  // This is never destroyed, since it must outlive a static runtime.
    made->restart(settings_from_environment());
    if (!variable("OCTAD_SIM_COUNTS", "").empty()) std::atexit(write_counts);
    return made;
  }();
  return machine;
}

void Machine::restart(const Settings& wanted) {
  settings = wanted;
  counts = {};
  operations() = {};
  counts.launches.resize(static_cast<std::size_t>(wanted.devices));
  random.seed(wanted.seed);
  faulted = false;
}

void Machine::run_to(const Mark& mark) {
  if (random() % 4 == 0) let_one_run_ahead();
  while (!mark.reached) step(*mark.stream);
  memory.open(Memory::nowhere);
}

void Machine::let_one_run_ahead() {
  CUstream_st& stream = *streams[random() % streams.size()];
  while (!stream.operations.empty()) step(stream);
}

void Machine::step(CUstream_st& stream) {
  const Operation operation = std::move(stream.operations.front());
  stream.operations.pop_front();
  while (operation.awaits && !operation.awaits->reached) step(*operation.awaits->stream);
  if (operation.work && !faulted) {
    memory.open(stream.device);
    operation.work();
  }
  if (operation.reaches) operation.reaches->reached = true;
}

void Machine::run_kernel(const Launch& launch) {
  std::vector<unsigned> blocks(launch.blocks);
  std::iota(blocks.begin(), blocks.end(), 0);
  std::ranges::shuffle(blocks, random);
  for (const unsigned block : blocks) faulted |= !run_block(launch, block, random(), settings.plant);
}

bool Machine::has_unfinished_kernel() const {
  return std::ranges::any_of(
      streams, [](cudaStream_t stream) { return std::ranges::any_of(stream->operations, &Operation::is_kernel); });
}

void restart(const Settings& settings) {
  Machine& machine = Machine::instance();
  const std::lock_guard lock(machine.mutex);
  machine.restart(settings);
}

Counts counts() {
  Machine& machine = Machine::instance();
  const std::lock_guard lock(machine.mutex);
  machine.counts.live_objects = machine.memory.buffers() + machine.streams.size() + machine.events;
  machine.counts.operations = operations();
  return machine.counts;
}

}  // namespace simulator
