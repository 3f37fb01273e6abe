#pragma once

#include <memory>
#include <optional>

#include "device/batch.hpp"
#include "device/device_job_state.hpp"
#include "job/job_config.hpp"

namespace octad::detail {

/// An arena of pairs on a device, and the steps that fill, group and pack it. A step only queues work and
/// returns an event. That event must be reached before the next step starts, and before `status` is read.
class DeviceGrouper {
 public:
  using Event = std::shared_ptr<DeviceEvent>;

  DeviceGrouper(const JobConfig& config, const DeviceJobState& state, EmitMode emit_mode, std::size_t bytes);

  /// Throws if the device has no code for a step. Then it can still be left out, since it has taken no input.
  void load_kernels(bool sorts);

  [[nodiscard]] const DeviceStatus& status() const {
    return *reinterpret_cast<const DeviceStatus*>(host_status_.data());
  }
  [[nodiscard]] bool full() const { return status().largest_failed_granules != 0; }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  [[nodiscard]] std::uint32_t tile_entries() const { return state_.kernels->threads_of(DeviceKernel::sort_tiles); }
  /// An upper bound on the mean size of a record with its strings.
  [[nodiscard]] std::size_t bytes_per_entry() const;

  /// Empties the arena, and gives it this size.
  void reset(std::size_t bytes);

  /// Whether the table is so full that it should grow before the next `map`.
  [[nodiscard]] bool is_crowded() const;
  /// The size that the arena can grow to, if the device has the room.
  [[nodiscard]] std::optional<std::size_t> larger_size(std::size_t most) const;
  /// Moves the listed nodes to an arena of that size. `end_growth` follows, once the event has been reached.
  Event grow(std::size_t bytes);
  void end_growth();

  Event map(const InputBatch& batch, std::uint32_t first, std::uint32_t last);
  /// Continues the last `map` from where it found the arena full.
  Event resume_map();
  /// Whether the arena is a table of slots. Then no step can work on its entries before `list`, and no `map` after.
  [[nodiscard]] bool has_slots() const { return has_table() && shape_.keys_in_slots; }
  Event list();
  /// Radix-sorts the entries by their keys' first digits, or in a stable job by their place in the input.
  Event partition();
  Event sort_tiles();
  Event merge_tiles();
  /// Combines the values of each run of equal keys, which leaves `status().groups` entries.
  Event reduce();
  /// Combines the values of each key by hashing, which leaves `status().groups` entries. A key that many threads
  /// contend for may keep several.
  Event fold_in_table();
  /// Writes these entries' records to the device's side of `output_batch`, in the host's layout.
  Event pack(std::uint32_t first, std::uint32_t last, OutputBatch& output_batch);
  /// Writes all the entries to `pairs`, as a result has them. `status` then says how many bytes their strings need.
  Event pack_pairs(const DeviceBuffer& pairs);

 private:
  [[nodiscard]] bool has_table() const {
    return arguments_.emit_mode == EmitMode::fold && shape_.hashing == DeviceHashing::in_map;
  }
  [[nodiscard]] std::size_t used_bytes() const;
  void reset_slots(std::size_t reserve);
  void reset_nodes(std::size_t reserve);
  Event pack(DeviceKernel kernel, std::uint32_t first, std::uint32_t last, std::span<std::byte> output,
             const std::byte* destination);
  void clear_table(std::size_t nodes, std::size_t slot_bytes);
  void launch(DeviceKernel kernel, std::size_t threads);
  void launch_on_entries(DeviceKernel kernel, std::uint32_t stride = 0, unsigned entries_per_thread = 1);
  std::span<std::byte> scratch();
  void swap_entries();
  Event fetch_status();

  const DeviceJobState& state_;
  const DeviceShape& shape_;
  std::size_t bytes_ = 0;
  std::size_t feed_ = 0;
  DeviceArguments arguments_{};
  std::pair<std::uint32_t, std::uint32_t> mapped_items_;  // The range of items of the last `map`.

  DeviceBuffer host_status_{*state_.memory, Space::pinned};
  DeviceBuffer status_{*state_.memory, Space::device};
  DeviceBuffer resume_points_{*state_.memory, Space::device};
  DeviceBuffer warp_cursors_{*state_.memory, Space::device};
  DeviceBuffer nodes_{*state_.memory, Space::device};
  DeviceBuffer old_nodes_{*state_.memory, Space::device};
  DeviceBuffer old_entries_{*state_.memory, Space::device};
  DeviceBuffer slots_{*state_.memory, Space::device};
  DeviceBuffer entries_{*state_.memory, Space::device};
  DeviceBuffer next_entries_{*state_.memory, Space::device};
  DeviceBuffer digits_{*state_.memory, Space::device};
  DeviceBuffer sorted_digits_{*state_.memory, Space::device};
  DeviceBuffer group_numbers_{*state_.memory, Space::device};
  DeviceBuffer group_starts_{*state_.memory, Space::device};
  DeviceBuffer scratch_{*state_.memory, Space::device};
  std::unique_ptr<DeviceQueue> queue_;  // This comes last, so that its work has finished before the buffers are freed.
};

}  // namespace octad::detail
