#include "cpu/hwloc_handle.hpp"

#include <hwloc.h>

#include <cstdlib>
#include <new>
#include <octad/error.hpp>

#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#endif

namespace octad::detail {
namespace {

using Bitmap = std::unique_ptr<hwloc_bitmap_s, decltype(&hwloc_bitmap_free)>;

Bitmap empty_bitmap() {
  Bitmap bitmap(hwloc_bitmap_alloc(), hwloc_bitmap_free);
  if (!bitmap) throw std::bad_alloc();
  return bitmap;
}

bool is_only_thread() {
#if __has_include(<sys/single_threaded.h>)
  return __libc_single_threaded != 0;
#else
  return false;
#endif
}

// hwloc's plugins find only I/O devices, and take 9 ms and 1.6 MB to load. Nothing but the environment keeps them out.
// NOLINTBEGIN(concurrency-mt-unsafe): it is changed only while there is no other thread to read it.
hwloc_topology_t start_without_plugins() {
  constexpr const char* plugins = "HWLOC_PLUGINS_PATH";
  const bool hidden = is_only_thread() && std::getenv(plugins) == nullptr && setenv(plugins, "", 0) == 0;
  hwloc_topology_t topology = nullptr;
  const int failure = hwloc_topology_init(&topology);
  if (hidden) unsetenv(plugins);
  if (failure != 0) throw Error("cannot start hwloc");
  return topology;
}
// NOLINTEND(concurrency-mt-unsafe)

}  // namespace

HwlocHandle::HwlocHandle() : topology_(start_without_plugins(), hwloc_topology_destroy) {
  unsigned long flags = 0;
#if HWLOC_API_VERSION >= 0x00020500
  // Without this flag, discovery moves the calling thread across every CPU, even outside its mask.
  flags |= HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING;
#endif
  // These flags save reading files that say nothing of use here.
#if HWLOC_API_VERSION >= 0x00020800
  flags |= HWLOC_TOPOLOGY_FLAG_NO_DISTANCES | HWLOC_TOPOLOGY_FLAG_NO_MEMATTRS | HWLOC_TOPOLOGY_FLAG_NO_CPUKINDS;
#endif
  hwloc_topology_set_flags(get(), flags);
  hwloc_topology_set_type_filter(get(), HWLOC_OBJ_L1CACHE, HWLOC_TYPE_FILTER_KEEP_NONE);
  if (hwloc_topology_load(get()) != 0) throw Error("hwloc cannot read this machine's topology");
}

// hwloc's topology follows the cgroup's cpuset, but not the affinity mask.
std::vector<unsigned> HwlocHandle::allowed_cpus() const {
  const Bitmap allowed = empty_bitmap();
  if (hwloc_get_cpubind(get(), allowed.get(), HWLOC_CPUBIND_THREAD) != 0) hwloc_bitmap_fill(allowed.get());
  hwloc_bitmap_and(allowed.get(), allowed.get(), hwloc_topology_get_topology_cpuset(get()));
  std::vector<unsigned> numbers;
  for (int cpu = hwloc_bitmap_first(allowed.get()); cpu != -1; cpu = hwloc_bitmap_next(allowed.get(), cpu))
    numbers.push_back(static_cast<unsigned>(cpu));
  return numbers;
}

bool HwlocHandle::confine(std::thread& thread, std::span<const unsigned> cpus) const {
  const Bitmap set = empty_bitmap();
  for (const unsigned cpu : cpus) hwloc_bitmap_set(set.get(), cpu);
  return hwloc_set_thread_cpubind(get(), thread.native_handle(), set.get(), 0) == 0;
}

bool HwlocHandle::has_default_memory_policy() const {
  hwloc_membind_policy_t policy{};
  return hwloc_get_membind(get(), empty_bitmap().get(), &policy, HWLOC_MEMBIND_THREAD | HWLOC_MEMBIND_BYNODESET) == 0 &&
         policy == HWLOC_MEMBIND_FIRSTTOUCH;
}

// Without the strict flag, a full node borrows from the others. If the system refuses, the first touch decides.
void HwlocHandle::prefer_node(std::span<std::byte> pages, unsigned node) const {
  const hwloc_obj* const memory = hwloc_get_numanode_obj_by_os_index(get(), node);
  if (memory == nullptr) return;
  hwloc_set_area_membind(get(), pages.data(), pages.size(), memory->nodeset, HWLOC_MEMBIND_BIND,
                         HWLOC_MEMBIND_BYNODESET);
}

}  // namespace octad::detail
