#include "runtime/buffer_sizes.hpp"

#include <algorithm>
#include <bit>

#include "memory/staging_area.hpp"
#include "memory/tuning.hpp"

namespace octad::detail {

Tuning Tuning::for_machine(std::size_t private_cache, std::size_t shared_cache, std::size_t local_store) {
  const std::size_t cache = std::clamp(private_cache, 256 * KiB, 2 * MiB);
  Tuning sizes{
      .local_store = local_store,
      .read_bytes = cache / 4,
      // Probes are prefetched, so a table in the shared cache still beats partitioning. A virtual machine may
      // report a whole socket's cache as its own, hence the ceiling.
      .table_bytes = std::clamp(shared_cache + cache, 4 * MiB, 12 * MiB),
      .skewed_table_bytes = cache,
      // Once they no longer fit beside the input that streams through, a prefetched batch is quicker.
      .cached_table_bytes = std::max(cache - 256 * KiB, 128 * KiB),
      .block_bytes = tuning::slab_bytes,
      .bucket_bytes = cache / 2,
      .run_bytes = cache * 2,
      .fold_bytes = 64 * MiB,
  };
  if (local_store != 0) {
    const StoreLayout layout(local_store);
    sizes.read_bytes = layout.io_half;
    sizes.table_bytes = local_store / 2;  // What the buffers leave of the store.
    sizes.block_bytes = std::min(local_store, sizes.block_bytes);
    sizes.bucket_bytes = layout.sort_half;
    sizes.run_bytes = layout.sort_half;
  }
  return sizes;
}

}  // namespace octad::detail
