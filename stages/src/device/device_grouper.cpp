#include "device/device_grouper.hpp"

#include <algorithm>
#include <bit>
#include <octad/error.hpp>

#include "device/stream_tuning.hpp"
#include "support/arithmetic.hpp"

namespace octad::detail {
namespace {

/// This limit keeps the sum of any two places in the list of entries within 32 bits.
constexpr std::size_t max_arena_bytes = (std::size_t{1} << 29) * granule_bytes;

}  // namespace

DeviceGrouper::DeviceGrouper(const JobConfig& config, const DeviceJobState& state, EmitMode emit_mode,
                             std::size_t bytes)
    : state_(state), shape_(state.shape), queue_(state.memory->device().make_queue()) {
  const std::size_t threads = state.map_threads();
  *host_status_.reserve<DeviceStatus>(1) = {};
  arguments_.status = status_.reserve<DeviceStatus>(1);
  arguments_.resume_points = resume_points_.reserve<ResumePoint>(threads);
  arguments_.warp_cursors = warp_cursors_.reserve<std::uint64_t>(threads / shape_.warp_threads);
  arguments_.emit_mode = emit_mode;
  arguments_.seed = config.seed;
  arguments_.key_range = config.kernels.key_range();
  arguments_.shared_slots = has_table() ? static_cast<std::uint32_t>(shape_.reserved_nodes) : 0;
  reset(bytes);
}

void DeviceGrouper::load_kernels(bool sorts) {
  launch(DeviceKernel::map, 0);
  if (sorts) launch(DeviceKernel::take_digits, 0);
  if (sorts || arguments_.emit_mode == EmitMode::list_in_order) queue_->scratch_bytes(1);
}

std::size_t DeviceGrouper::used_bytes() const {
  if (has_slots()) return status().entries * shape_.node_bytes;
  return (std::min<std::size_t>(status().arena_top, arguments_.arena_granules) + status().reserve_top) * granule_bytes;
}

std::size_t DeviceGrouper::bytes_per_entry() const {
  return std::min(divide_up(used_bytes(), status().entries), bytes_);
}

void DeviceGrouper::reset(std::size_t bytes) {
  if (bytes > max_arena_bytes) throw Error("the pairs of one item take more than a device's arena can hold");
  bytes_ = round_up(bytes, max_record_alignment);
  const std::size_t reserve = has_table() ? shape_.map_blocks * shape_.reserved_nodes * shape_.node_bytes : 0;
  has_slots() ? reset_slots(reserve) : reset_nodes(reserve);
  arguments_.next_entries = nullptr;  // It may point at a list that has just been freed.
  queue_->clear(warp_cursors_.data(), state_.map_threads() / shape_.warp_threads * sizeof(std::uint64_t));
  queue_->clear(status_.data(), sizeof(DeviceStatus));
  *host_status_.reserve<DeviceStatus>(1) = {};
}

void DeviceGrouper::reset_slots(std::size_t reserve) {
  const std::size_t slots = std::bit_floor(std::max<std::size_t>(bytes_ / shape_.node_bytes, 1));
  const std::size_t table_bytes = (slots + 1) * shape_.node_bytes;
  arguments_.arena = nodes_.reserve(table_bytes + reserve);
  arguments_.arena_granules = static_cast<std::uint32_t>(table_bytes / granule_bytes);
  arguments_.slot_mask = slots - 1;
  arguments_.most_probes = std::min(slots, tuning::most_slot_probes);
  arguments_.last = static_cast<std::uint32_t>(slots + 1);
  launch(DeviceKernel::clear_slots, arguments_.last);
}

void DeviceGrouper::reset_nodes(std::size_t reserve) {
  const std::size_t warps = state_.map_threads() / shape_.warp_threads;
  const std::size_t warp_block =
      std::min(bytes_ / 8 / warps, tuning::max_warp_block_bytes) / max_record_alignment * max_record_alignment;
  const std::size_t most_nodes = (bytes_ + reserve) / shape_.node_bytes + 1;
  arguments_.arena = nodes_.reserve(bytes_ + reserve);
  arguments_.arena_granules = static_cast<std::uint32_t>(bytes_ / granule_bytes);
  arguments_.warp_block_granules = static_cast<std::uint32_t>(warp_block / granule_bytes);
  arguments_.entries = entries_.reserve<std::uint32_t>(most_nodes);
  if (arguments_.emit_mode == EmitMode::list_in_order) arguments_.digits = digits_.reserve<std::uint64_t>(most_nodes);
  if (has_table()) clear_table(most_nodes, sizeof(std::uint64_t));
}

bool DeviceGrouper::is_crowded() const {
  return has_slots() && 2 * std::size_t{status().entries} > arguments_.slot_mask + 1;
}

// What the arena holds, and the node that failed, take at most half of the larger one.
std::optional<std::size_t> DeviceGrouper::larger_size(std::size_t most) const {
  if (most == 0) return std::nullopt;
  const std::size_t needed = has_slots() ? std::bit_ceil(std::size_t{status().entries}) * shape_.node_bytes
                                         : used_bytes() + status().largest_failed_granules * granule_bytes;
  const std::size_t room =
      std::min({most, max_arena_bytes, state_.memory->available_bytes() / tuning::free_bytes_per_grown_byte});
  for (const std::size_t growth : {tuning::arena_growth, tuning::arena_growth / 2}) {
    if (const std::size_t bytes = std::max(growth * bytes_, 2 * needed); bytes <= room) return bytes;
  }
  return std::nullopt;
}

DeviceGrouper::Event DeviceGrouper::grow(std::size_t bytes) {
  const std::uint32_t count = status().entries;
  std::swap(nodes_, old_nodes_);
  std::swap(entries_, old_entries_);
  arguments_.old_arena = old_nodes_.data();
  arguments_.old_entries = arguments_.entries;
  reset(bytes);
  // No node may fail to fit, so searches go all the way, and no warp holds room back.
  const DeviceArguments for_map = arguments_;
  arguments_.most_probes = arguments_.slot_mask + 1;
  arguments_.warp_block_granules = 0;
  arguments_.last = count;
  launch(DeviceKernel::move_nodes, count);
  arguments_ = for_map;
  return fetch_status();
}

void DeviceGrouper::end_growth() {
  old_nodes_ = {*state_.memory, Space::device};
  old_entries_ = {*state_.memory, Space::device};
}

DeviceGrouper::Event DeviceGrouper::map(const InputBatch& batch, std::uint32_t first, std::uint32_t last) {
  queue_->wait_for(batch.arrival());
  feed_ = batch.feed;
  mapped_items_ = {first, last};
  batch.describe(arguments_);
  arguments_.resuming = false;
  Event mapped = resume_map();
  arguments_.resuming = true;
  return mapped;
}

DeviceGrouper::Event DeviceGrouper::resume_map() {
  std::tie(arguments_.first, arguments_.last) = mapped_items_;
  launch(DeviceKernel::map, arguments_.last - arguments_.first);
  return fetch_status();
}

DeviceGrouper::Event DeviceGrouper::list() {
  arguments_.entries = entries_.reserve<std::uint32_t>(status().entries);
  const std::size_t granules = std::size_t{arguments_.arena_granules} + status().reserve_top;
  arguments_.last = static_cast<std::uint32_t>(granules * granule_bytes / shape_.node_bytes);
  launch(DeviceKernel::list_slots, arguments_.last);
  return fetch_status();
}

DeviceGrouper::Event DeviceGrouper::partition() {
  const std::uint32_t count = status().entries;
  arguments_.next_entries = next_entries_.reserve<std::uint32_t>(count);
  auto* const sorted_digits = sorted_digits_.reserve<std::uint64_t>(count);
  const std::span<std::byte> space = scratch();
  if (arguments_.emit_mode != EmitMode::list_in_order) {
    arguments_.digits = digits_.reserve<std::uint64_t>(count);
    launch_on_entries(DeviceKernel::take_digits);
  }
  queue_->radix_sort({arguments_.digits, arguments_.entries}, {sorted_digits, arguments_.next_entries}, count, space);
  arguments_.digits = sorted_digits;
  swap_entries();
  return fetch_status();
}

DeviceGrouper::Event DeviceGrouper::sort_tiles() {
  launch_on_entries(DeviceKernel::sort_tiles);
  return fetch_status();
}

DeviceGrouper::Event DeviceGrouper::merge_tiles() {
  for (std::uint32_t run = tile_entries(); run < status().entries; run *= 2) {
    launch_on_entries(DeviceKernel::merge_runs, run, merge_share);
    swap_entries();
  }
  return fetch_status();
}

DeviceGrouper::Event DeviceGrouper::reduce() {
  const std::uint32_t count = status().entries;
  arguments_.group_numbers = group_numbers_.reserve<std::uint32_t>(count);
  arguments_.group_starts = group_starts_.reserve<std::uint32_t>(count);
  launch_on_entries(DeviceKernel::mark_groups);
  queue_->running_sum(arguments_.group_numbers, count, scratch());
  launch_on_entries(DeviceKernel::find_groups);
  for (std::uint64_t stride = 1; stride < count; stride *= fold_fan_in) {
    launch_on_entries(DeviceKernel::fold_groups, static_cast<std::uint32_t>(stride));
  }
  swap_entries();
  return fetch_status();
}

DeviceGrouper::Event DeviceGrouper::fold_in_table() {
  arguments_.next_entries = next_entries_.reserve<std::uint32_t>(status().entries);
  clear_table(status().entries, sizeof(std::uint32_t));
  launch_on_entries(DeviceKernel::fold_in_table);
  swap_entries();
  return fetch_status();
}

DeviceGrouper::Event DeviceGrouper::pack(std::uint32_t first, std::uint32_t last, OutputBatch& output_batch) {
  const std::size_t room = std::min(output_batch.on_device.bytes().size(), output_batch.pinned.bytes().size());
  return pack(DeviceKernel::pack, first, last, output_batch.on_device.bytes().first(room), output_batch.pinned.data());
}

DeviceGrouper::Event DeviceGrouper::pack_pairs(const DeviceBuffer& pairs) {
  return pack(DeviceKernel::pack_pairs, 0, status().entries, pairs.bytes(), pairs.data());
}

DeviceGrouper::Event DeviceGrouper::pack(DeviceKernel kernel, std::uint32_t first, std::uint32_t last,
                                         std::span<std::byte> output, const std::byte* destination) {
  arguments_.first = first;
  arguments_.last = last;
  arguments_.output = output.data();
  arguments_.output_bytes = output.size();
  arguments_.output_on_host = reinterpret_cast<std::uintptr_t>(destination);
  queue_->clear(status_.data(), sizeof status().packed_string_bytes);
  launch(kernel, last - first);
  return fetch_status();
}

void DeviceGrouper::clear_table(std::size_t nodes, std::size_t slot_bytes) {
  const std::size_t slots = std::bit_ceil(nodes + nodes / 4 + 1);
  arguments_.slots = reinterpret_cast<std::uint64_t*>(slots_.reserve(slots * slot_bytes));
  arguments_.slot_mask = slots - 1;
  queue_->clear(slots_.data(), slots * slot_bytes);
}

void DeviceGrouper::launch(DeviceKernel kernel, std::size_t threads) {
  const std::size_t most = kernel == DeviceKernel::map ? shape_.map_blocks : shape_.other_blocks;
  const auto blocks = static_cast<unsigned>(std::min(divide_up(threads, state_.kernels->threads_of(kernel)), most));
  queue_->launch([&](void* queue) {
    return state_.kernels->launch({kernel, blocks, feed_, state_.side_data, &status(), queue}, arguments_);
  });
}

void DeviceGrouper::launch_on_entries(DeviceKernel kernel, std::uint32_t stride, unsigned entries_per_thread) {
  arguments_.last = status().entries;
  arguments_.stride = stride;
  launch(kernel, divide_up(arguments_.last, entries_per_thread));
}

std::span<std::byte> DeviceGrouper::scratch() {
  scratch_.reserve(queue_->scratch_bytes(status().entries));
  return scratch_.bytes();
}

// Only the pointers are swapped, not the buffers, since `reset` must go back to the one with room for every node.
void DeviceGrouper::swap_entries() { std::swap(arguments_.entries, arguments_.next_entries); }

DeviceGrouper::Event DeviceGrouper::fetch_status() {
  queue_->copy_out(host_status_.data(), status_.data(), sizeof(DeviceStatus));
  return queue_->mark();
}

}  // namespace octad::detail
