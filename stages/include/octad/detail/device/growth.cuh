// The kernels that clear a table of slots and list its nodes, and the one that moves nodes to a larger arena.
#pragma once

#include <octad/detail/device/shared_table.cuh>

namespace octad::detail::simt {

template <class Job, DeviceKernel kernel>
__global__ void __launch_bounds__(block_threads) each_slot(const __grid_constant__ DeviceArguments arguments) {
  for_each_index(0, arguments.last, [&](std::uint32_t place) {
    kernel == DeviceKernel::clear_slots ? SlotTable<Job>::clear(arguments, place)
                                        : SlotTable<Job>::list(arguments, place);
  });
}

/// The new arena is empty, and has room for all the nodes.
template <class Job>
__global__ void __launch_bounds__(block_threads)
    move_nodes([[maybe_unused]] const __grid_constant__ Job job, const __grid_constant__ DeviceArguments arguments) {
  auto& block = shared<BlockHeader>();
  if (threadIdx.x == 0) block = {};
  __syncthreads();
  NodeArena<Job> arena(arguments, block.warp_cursors[0]);
  GlobalTable<Job> table(job, arguments, arena);
  for_each_index(0, arguments.last, [&](std::uint32_t place) {
    const std::byte* const old = arguments.old_arena + std::size_t{arguments.old_entries[place]} * granule_bytes;
    const RecordOf<Job>& record = reinterpret_cast<const Node<Job>*>(old)->record;
    if constexpr (folds_on_device<Job>) {
      fold_record(job, table, record);
    } else {
      arena.list(arena.copy(record));
    }
  });
  if constexpr (keys_in_slots<Job>) block.counters.add_to(*arguments.status, 0, table.unlisted);
}

}  // namespace octad::detail::simt
