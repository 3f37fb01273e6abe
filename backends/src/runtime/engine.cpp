#include "runtime/engine.hpp"

#include <hwy/targets.h>
#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <octad/error.hpp>
#include <string>

#include "memory/staging_area.hpp"
#include "memory/tuning.hpp"
#include "os/cgroup.hpp"
#include "runtime/tuning.hpp"

namespace octad::detail {
namespace {

constexpr std::size_t max_store = 1024 * MiB;

const RuntimeOptions& checked(const RuntimeOptions& options) {
  if (options.local_store != 0 && (options.local_store < StoreLayout::min_store || options.local_store > max_store)) {
    throw Error("a local store holds from 64 KiB to 1 GiB, not " + std::to_string(options.local_store) + " bytes");
  }
  return options;
}

Tuning tuning_for(const Topology& topology, std::size_t local_store) {
  const Topology::Cpu& cpu = topology.cpus().front();
  Tuning sizes = Tuning::for_machine(cpu.private_cache_bytes, cpu.shared_cache_bytes, local_store);
  sizes.cpus = topology.cpus().size();
  return sizes;
}

bool is_in_memory(const char* folder) {
  struct statfs system {};
  return statfs(folder, &system) == 0 && system.f_type == TMPFS_MAGIC;
}

std::filesystem::path tmpdir_for(const RuntimeOptions& options) {
  if (!options.tmpdir.empty()) return options.tmpdir;
  const char* const usual = secure_getenv("TMPDIR");
  if (usual != nullptr && *usual != '\0') return usual;
  // Spilling to tmpfs would take the very memory that it is meant to save.
  return is_in_memory("/tmp") && !is_in_memory("/var/tmp") && access("/var/tmp", W_OK) == 0 ? "/var/tmp" : "/tmp";
}

}  // namespace

Engine::Engine(const RuntimeOptions& options)
    : workers_(checked(options)),
      tuning_(tuning_for(workers_.topology(), options.local_store)),
      allocators_(std::make_shared<NodeAllocators>(workers_.numa_nodes())),
      cuda_(Backend::cuda, options.devices),
      opencl_(Backend::opencl, options.devices),
      streams_(options.streams != 0 ? options.streams : std::min(scheduler()->workers(), tuning::streams_per_device)),
      tmpdir_(tmpdir_for(options)) {
  for (unsigned id = 0; id < scheduler()->workers(); ++id)
    task_pools_.push_back(TaskPool::make(allocators_, scheduler()->worker(id).node));
  for (unsigned node = 0; node < allocators_->size(); ++node) {
    SlabAllocator& allocator = (*allocators_)[node];
    allocator.place(workers_.placement_on(node));
    allocator.on_surplus([this, &allocator] {
      control_->after(tuning::trim_delay, [&allocator, owner = allocators_] { allocator.trim(); });
    });
  }
}

Engine::~Engine() {
  // Giving pages back is a tenth of the work of touching them, which all the workers shared.
  workers_.stop([this](const Worker& worker) { (*allocators_)[worker.node].shed(); });
  for (SlabAllocator& allocator : *allocators_) allocator.close();
  control_->stop();
  scheduler()->handlers().stop();
}

RunOptions Engine::bounded(RunOptions options) {
  if (options.memory == 0) options.memory = default_memory();
  const unsigned asked = options.max_workers != 0 ? options.max_workers : scheduler()->workers();
  // A worker has one local store for map and one for the later stages, and the job needs as much again for its data.
  const std::size_t each = std::max(tuning_.worker_bytes, tuning_.local_store > MiB ? 4 * tuning_.local_store : 0);
  options.max_workers = static_cast<unsigned>(std::clamp<std::size_t>(options.memory / each, 1, asked));
  return options;
}

// A quarter of the available memory is left to the rest of the program, and to the file cache.
std::size_t Engine::default_memory() {
  const Instant now = Clock::now();
  if (default_memory_ != 0 && now < memory_polled_.load() + tuning::memory_poll_time) return default_memory_;
  std::size_t available = std::min(available_memory(), SIZE_MAX / 2);
  for (const SlabAllocator& allocator : *allocators_) available += allocator.idle_bytes();
  memory_polled_ = now;
  const std::size_t left_alone = std::min(available, std::max(available / 4, tuning::memory_beside_bound));
  return default_memory_ = std::max(available - left_alone, tuning::min_default_memory);
}

RuntimeInfo Engine::info() {
  return {.workers = scheduler()->workers(),
          .pinned = workers_.pinned(),
          .topology = workers_.topology().description(),
          .simd = hwy::TargetName(hwy::SupportedAndGeneratedTargets().front()),
          .pools = workers_.pools(),
          .backends = {{Backend::cpu, true, workers_.topology().cpu_model()}, cuda_.status(), opencl_.status()}};
}

void Engine::require(Backend backend) {
  if (!is_device(backend)) return;
  if (const auto status = devices(backend).status(); !status.available) {
    throw Error(std::string("cannot run on ") + (backend == Backend::cuda ? "cuda: " : "opencl: ") + status.detail);
  }
}

}  // namespace octad::detail
