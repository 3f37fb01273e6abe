#include "tuning.hpp"

#include <algorithm>

#include "staging_area.hpp"

namespace octad::detail {

Tuning Tuning::for_machine(std::size_t private_cache, std::size_t shared_cache, std::size_t local_store) {
  const std::size_t cache = std::clamp(private_cache, 256 * KiB, 2 * MiB);
  Tuning sizes{
      .local_store = local_store,
      .read_bytes = cache / 4,
      // Probes are prefetched, so a table in the shared cache still beats partitioning. A virtual machine may
      // report a whole socket's cache as its own, hence the ceiling.
      .table_bytes = std::clamp(shared_cache + cache, 4 * MiB, 12 * MiB),
      .block_bytes = tuning::slab_bytes,
      .bucket_bytes = cache / 2,
      .run_bytes = cache * 2,
      .fold_bytes = 64 * MiB,
  };
  if (local_store != 0) {
    const StoreLayout layout(local_store);
    sizes.read_bytes = layout.stream_half;
    sizes.table_bytes = local_store / 2;  // What the buffers leave of the store.
    sizes.block_bytes = std::min(local_store, sizes.block_bytes);
    sizes.bucket_bytes = layout.sort_half;
    sizes.run_bytes = layout.sort_half;
  }
  return sizes;
}

Tuning Tuning::within(std::size_t memory, unsigned workers) const {
  Tuning sizes = *this;
  sizes.fold_bytes = std::max(fold_bytes, block_bytes * workers * tuning::backlog_per_worker);
  if (memory != 0) {
    sizes.table_bytes = std::min(table_bytes, std::max(memory / 4 / workers, 64 * KiB));
    sizes.fold_bytes = std::min(sizes.fold_bytes, memory / 4);
  }
  return sizes;
}

}  // namespace octad::detail
