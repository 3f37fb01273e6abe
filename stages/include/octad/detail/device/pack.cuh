// The pack kernel, which lays records out as the host stores them.
#pragma once

#include <octad/detail/device/items.hpp>
#include <octad/detail/device/node_arena.cuh>

namespace octad::detail::simt {

/// Writes the records side by side and then their strings, with pointers that will be valid where they are copied to. A
/// `Key` as it is stored makes records, and the job's own makes pairs. If the strings do not fit, it still counts their
/// bytes, so that the host can try again with more room.
template <class Job, class Key>
__global__ void __launch_bounds__(block_threads) pack(const __grid_constant__ DeviceArguments arguments) {
  using Record = Pair<Key, ValueOfJob<Job>>;
  const std::uint64_t strings_start = std::uint64_t{arguments.last - arguments.first} * sizeof(Record);
  for_each_index(arguments.first, arguments.last, [&](std::uint32_t place) {
    const RecordOf<Job>& stored = node_at<Job>(arguments, arguments.entries[place]).record;
    Record record = [&] {
      if constexpr (std::is_same_v<Record, RecordOf<Job>>) {
        return stored;
      } else {
        return Record{from_stored(stored.key), stored.value};
      }
    }();
    if constexpr (has_strings<Key> || has_strings<ValueOfJob<Job>>) {
      const std::uint64_t bytes = string_bytes(record.key) + string_bytes(record.value);
      std::uint64_t end = strings_start + bytes;
      if (bytes != 0)
        end += atomic<in_device>(arguments.status->packed_string_bytes).fetch_add(bytes, memory_order_relaxed);
      if (end > arguments.output_bytes) return;
      std::byte* top = arguments.output + end;
      own_strings(record.key, top);
      own_strings(record.value, top);
      shift_strings(record, arguments.output_on_host - std::bit_cast<std::uintptr_t>(arguments.output));
    }
    ::new (reinterpret_cast<Record*>(arguments.output) + (place - arguments.first)) Record(record);
  });
}

}  // namespace octad::detail::simt
