// The kernels that fold sorted entries by key, and the one that lays records out for the host.
#pragma once

#include <octad/detail/device/items.hpp>
#include <octad/detail/device/pool.cuh>
#include <octad/detail/emitter.hpp>

namespace octad::detail::simt {

/// Writes 1 where a key begins. Summed, these number the groups from 1.
template <class Job>
__global__ void __launch_bounds__(block_threads) mark_groups(const __grid_constant__ DeviceArguments memory) {
  const auto key = [&](std::uint32_t place) -> const auto& {
    return node_at<Job>(memory, memory.entries[place]).record.key;
  };
  for_each_index(0, memory.last, [&](std::uint32_t place) {
    const bool begins =
        place == 0 || memory.digits[place - 1] != memory.digits[place] || !key_equal(key(place - 1), key(place));
    memory.group_numbers[place] = begins ? 1 : 0;
  });
}

/// Lists each group's first node in `next_entries`.
template <class Job>
__global__ void __launch_bounds__(block_threads) find_groups(const __grid_constant__ DeviceArguments memory) {
  for_each_index(0, memory.last, [&](std::uint32_t place) {
    const std::uint32_t number = memory.group_numbers[place];
    if (place + 1 == memory.last) memory.status->groups = number;
    if (place != 0 && memory.group_numbers[place - 1] == number) return;
    memory.group_starts[number - 1] = place;
    memory.next_entries[number - 1] = memory.entries[place];
  });
}

/// One level of a tree over each group, whose root is the first node: a hot key is as parallel as any, with no atomics.
template <class Job>
__global__ void __launch_bounds__(block_threads)
    fold_groups(const __grid_constant__ Job job, const __grid_constant__ DeviceArguments memory) {
  const auto value = [&](std::uint64_t place) -> auto& {
    return node_at<Job>(memory, memory.entries[place]).record.value;
  };
  const std::uint64_t span = std::uint64_t{memory.stride} * fold_fan_in;
  for_each_index(0, memory.last, [&](std::uint32_t place) {
    const std::uint32_t number = memory.group_numbers[place];
    if (((place - memory.group_starts[number - 1]) & (span - 1)) != 0) return;
    const std::uint64_t end = std::min<std::uint64_t>(place + span, memory.last);
    for (std::uint64_t next = place + memory.stride; next < end && memory.group_numbers[next] == number;
         next += memory.stride) {
      combine_into(job, value(place), value(next));
    }
  });
}

/// Writes the records side by side and then their strings, with pointers that will hold on the host. If the strings do
/// not fit, it still counts them.
template <class Job>
__global__ void __launch_bounds__(block_threads) pack(const __grid_constant__ DeviceArguments memory) {
  using Record = RecordOf<Job>;
  const std::uint64_t strings_start = std::uint64_t{memory.last - memory.first} * sizeof(Record);
  for_each_index(memory.first, memory.last, [&](std::uint32_t place) {
    Record record = node_at<Job>(memory, memory.entries[place]).record;
    if constexpr (has_strings<Stored<KeyOfJob<Job>>> || has_strings<ValueOfJob<Job>>) {
      const std::uint64_t bytes = string_bytes(record.key) + string_bytes(record.value);
      std::uint64_t end = strings_start + bytes;
      if (bytes != 0)
        end += atomic<in_device>(memory.status->packed_string_bytes).fetch_add(bytes, memory_order_relaxed);
      if (end > memory.output_bytes) return;
      std::byte* top = memory.output + end;
      own_strings(record.key, top);
      own_strings(record.value, top);
      shift_strings(record, memory.output_on_host - std::bit_cast<std::uintptr_t>(memory.output));
    }
    ::new (reinterpret_cast<Record*>(memory.output) + (place - memory.first)) Record(record);
  });
}

}  // namespace octad::detail::simt
