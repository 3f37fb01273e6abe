#include "support/tuning.hpp"

#include <algorithm>
#include <bit>

#include "memory/staging_area.hpp"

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

Tuning Tuning::within(std::size_t memory, unsigned workers) const {
  Tuning sizes = *this;
  sizes.fold_bytes = std::max(fold_bytes, block_bytes * workers * tuning::backlog_per_worker);
  sizes.fold_bytes = std::min(sizes.fold_bytes, memory / 8);
  const auto share = [&](std::size_t parts) { return std::bit_floor(std::max(memory / workers / parts, 8 * KiB)); };
  sizes.table_bytes = std::min(table_bytes, share(8));
  sizes.block_bytes = std::min(block_bytes, share(16));
  sizes.run_bytes = std::min(run_bytes, share(16));
  sizes.bucket_bytes = std::min(bucket_bytes, share(32));
  if (local_store == 0) sizes.read_bytes = std::min(read_bytes, share(32));
  // Each worker has two copies of one, and streaming a pile of one key takes three.
  sizes.spill_block_bytes = std::min(tuning::max_spill_block_bytes, share(workers == 1 ? 6 : 4));
  sizes.overflow_bytes = memory / 2;
  sizes.group_bytes = memory / 5 * 2;
  return sizes;
}

}  // namespace octad::detail
