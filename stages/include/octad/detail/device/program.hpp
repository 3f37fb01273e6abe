// What the compiled host logic and a job's kernels share. Nothing here is particular to a platform.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <octad/detail/feed_spec.hpp>
#include <octad/options.hpp>
#include <span>
#include <string>
#include <vector>

namespace octad::detail {

inline constexpr unsigned warp_threads = 32;
/// Of every kernel, if the device allows so many.
inline constexpr unsigned block_threads = 256;
/// The pool is handed out in these, so that 32 bits name any node in it.
inline constexpr std::size_t granule_bytes = 16;
/// A thread maps the lines that start among this many bytes.
inline constexpr std::size_t line_share_bytes = 32;
/// One thread writes this many entries of a merge, and folds this many values at a level of a group's tree.
inline constexpr unsigned merge_share = 8;
inline constexpr unsigned fold_fan_in = 32;

enum class DeviceKernel {
  map,
  fold_in_table,
  take_digits,
  sort_tiles,
  merge_runs,
  mark_groups,
  find_groups,
  fold_groups,
  pack
};

/// What the map kernel does with a pair.
enum class EmitMode : std::uint32_t {
  fold,          ///< Into a hash table.
  list,          ///< As it is.
  list_in_order  ///< With its place in the input as its digit.
};

/// Kernels add to it, and the host reads it after each unit. All zeros for an empty pool.
struct DeviceStatus {
  std::uint64_t packed_string_bytes;      ///< First, since it is cleared by itself.
  std::uint64_t arena_top;                ///< In granules. Refusals take it past the end.
  std::uint64_t largest_failed_granules;  ///< In granules; 0 unless the pool is full.
  std::uint64_t pairs;
  std::uint64_t offered_pairs;  ///< To a table in local memory, by kernels that can do without one.
  std::uint64_t folded_pairs;   ///< Of those.
  std::uint64_t rejected_key;
  std::uint32_t has_rejected_key;
  std::uint32_t reserve_top;
  std::uint32_t entries;
  std::uint32_t groups;
};

/// Where a thread stopped when the pool was full.
struct ResumePoint {
  std::uint32_t item;
  std::uint32_t pairs;  ///< Of that item, which were kept.
};

/// The argument of every kernel. The pointers are the device's, as `Device::allocate` gave them.
struct DeviceArguments {
  DeviceStatus* status;

  const std::byte* input;
  std::uint64_t input_bytes;  ///< Of the items. Their strings follow.
  std::uint64_t elements_per_item;
  ResumePoint* resume_points;
  bool resuming;
  EmitMode emit_mode;
  std::uint64_t seed;
  std::uint64_t key_range;

  std::byte* arena;
  std::uint32_t arena_granules;  ///< The reserve follows them.
  std::uint32_t warp_block_granules;
  std::uint64_t* warp_cursors;
  std::uint64_t* slots;
  std::uint64_t slot_mask;

  std::uint32_t* entries;  ///< The nodes in use, by their first granule.
  std::uint32_t* next_entries;
  std::uint64_t* digits;  ///< One for each entry, like the next.
  std::uint32_t* group_numbers;
  std::uint32_t* group_starts;

  std::byte* output;
  std::uint64_t output_bytes;
  std::uint64_t output_on_host;  ///< The address that it will be copied to.

  std::uint32_t first;  ///< The items or entries to work on.
  std::uint32_t last;
  std::uint32_t stride;  ///< The length of the runs to merge, or the distance of the values to fold.
};

/// Input on its way to a device.
class BatchWriter {
 public:
  /// Room for that much more.
  virtual std::byte* extend(std::size_t bytes) = 0;

  std::size_t item_bytes = 1;
  std::size_t elements_per_item = 1;
  std::string strings;  ///< What the items point at, by offset.
  bool closed = false;  ///< Nothing may follow what it holds.

 protected:
  ~BatchWriter() = default;
};

/// How a job's kernels on one device want to be run.
struct DeviceShape {
  unsigned map_blocks;    ///< Of a full grid.
  unsigned other_blocks;  ///< The most that any other kernel is given.
  unsigned map_block_threads;
  unsigned block_threads;      ///< Of the other kernels.
  unsigned warp_threads;       ///< So many share a cursor in the pool.
  std::size_t node_bytes;      ///< A record in the pool, without its strings.
  std::size_t reserved_nodes;  ///< Beyond the pool, for the table of each block.
  bool folds;                  ///< It can combine the values.
  bool hashes_in_map;          ///< Else `fold_in_table` does, before each drain.
  bool sorts;                  ///< It should be asked to.
  bool single_digit;           ///< The keys are ordered by their first digit.
  bool signed_key;
};

struct DeviceLaunch {
  DeviceKernel kernel;
  unsigned blocks;
  std::size_t feed;
  std::span<const std::byte* const> side_data;  ///< On this device.
  const DeviceStatus* status;
  void* queue;
};

class Device;

/// Of a grid that keeps all of the device busy.
unsigned full_grid_blocks(const Device& device);

/// A job's kernels, ready on one device.
class DeviceKernels {
 public:
  virtual ~DeviceKernels() = default;

  [[nodiscard]] virtual DeviceShape shape() const = 0;
  [[nodiscard]] virtual std::vector<std::span<const std::byte>> side_data() const = 0;
  /// Returns the platform's error code.
  [[nodiscard]] virtual int launch(const DeviceLaunch& launch, const DeviceArguments& arguments) const = 0;
};

/// The parts of running on one kind of device that need the job's types.
class DeviceProgram {
 public:
  virtual ~DeviceProgram() = default;

  [[nodiscard]] virtual Backend backend() const = 0;
  virtual void stage(std::size_t feed, const InputRange& range, BatchWriter& batch) const = 0;
  [[nodiscard]] virtual std::unique_ptr<const DeviceKernels> load(Device& device) const = 0;
};

/// In order of preference.
using DevicePrograms = std::vector<std::unique_ptr<const DeviceProgram>>;

/// None for a job that runs only on the CPU.
template <class... Access>
DevicePrograms device_programs_of([[maybe_unused]] const auto& job) {
  if constexpr (requires { job.template device_programs<Access...>(); }) {
    return job.template device_programs<Access...>();
  } else {
    return {};
  }
}

}  // namespace octad::detail
