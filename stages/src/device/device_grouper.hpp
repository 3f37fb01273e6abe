#pragma once

#include <memory>

#include "device/batch.hpp"
#include "device/device_job_state.hpp"
#include "job/job_config.hpp"

namespace octad::detail {

/// A stream's pairs on its device, and the kernels that work on them. It only queues work. Each step returns an event,
/// which must be reached before the next step, and before `status` is read.
class DeviceGrouper {
 public:
  using Event = std::shared_ptr<DeviceEvent>;

  DeviceGrouper(const JobConfig& config, const DeviceJobState& state, EmitMode emit_mode);

  [[nodiscard]] const DeviceStatus& status() const {
    return *reinterpret_cast<const DeviceStatus*>(host_status_.data());
  }
  [[nodiscard]] bool full() const { return status().largest_failed_granules != 0; }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  /// No less than a record takes with its strings, on average.
  [[nodiscard]] std::size_t bytes_per_entry() const;

  /// Empties it, and gives it this size.
  void reset(std::size_t bytes);

  Event map(const InputBatch& batch, std::uint32_t first, std::uint32_t last);
  /// Goes on from where the last `map` found the pool full.
  Event resume_map();
  /// By the entries' first digits, or in a stable job by their place in the input.
  Event partition();
  Event sort_tiles();
  Event merge_tiles();
  /// Leaves one entry for each of `status().groups`.
  Event reduce();
  /// The same by hashing, though a key that many threads fight over may keep several.
  Event fold_in_table();
  Event pack(std::uint32_t first, std::uint32_t last, OutputBatch& output_batch);

 private:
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
  std::pair<std::uint32_t, std::uint32_t> mapped_items_;  // The first and last item.

  DeviceBuffer host_status_{*state_.memory, Space::pinned};
  DeviceBuffer status_{*state_.memory, Space::device};
  DeviceBuffer resume_points_{*state_.memory, Space::device};
  DeviceBuffer warp_cursors_{*state_.memory, Space::device};
  DeviceBuffer nodes_{*state_.memory, Space::device};
  DeviceBuffer slots_{*state_.memory, Space::device};
  DeviceBuffer entries_{*state_.memory, Space::device};
  DeviceBuffer next_entries_{*state_.memory, Space::device};
  DeviceBuffer digits_{*state_.memory, Space::device};
  DeviceBuffer sorted_digits_{*state_.memory, Space::device};
  DeviceBuffer group_numbers_{*state_.memory, Space::device};
  DeviceBuffer group_starts_{*state_.memory, Space::device};
  DeviceBuffer scratch_{*state_.memory, Space::device};
  std::unique_ptr<DeviceQueue> queue_;  // Last, so that it has finished before the buffers go.
};

}  // namespace octad::detail
