// The types that the library's compiled host code shares with a job's kernels. Nothing here depends on CUDA or OpenCL.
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
/// Every kernel has blocks of this many threads, if the device allows so many.
inline constexpr unsigned block_threads = 256;
/// An arena is allocated in granules of this size, so that 32 bits can name any node in it.
inline constexpr std::size_t granule_bytes = 16;
/// In plain text, a thread's item is this many bytes, and it maps the lines that start in them.
inline constexpr std::size_t line_share_bytes = 32;
/// One thread writes this many entries of a merge.
inline constexpr unsigned merge_share = 8;
/// One thread folds this many values at each level of the tree that reduces a group.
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
  pack,
  pack_pairs,
  clear_slots,
  list_slots,
  move_nodes
};

/// What the map kernel does with a pair.
enum class EmitMode : std::uint32_t {
  fold,          ///< Folds it into a hash table.
  list,          ///< Stores it as a node of its own.
  list_in_order  ///< Stores it as a node whose digit is its place in the input, for a stable job.
};

/// The counters that kernels update, and that the host reads after each unit. They are all zero for an empty arena.
struct DeviceStatus {
  std::uint64_t packed_string_bytes;      ///< This comes first, since it is also cleared by itself.
  std::uint64_t arena_top;                ///< The granules handed out. Failed allocations take it past the end.
  std::uint64_t largest_failed_granules;  ///< The largest allocation that failed; 0 unless the arena is full.
  std::uint64_t pairs;
  std::uint64_t offered_pairs;  ///< The pairs offered to a block's own table, or a sample of them.
  std::uint64_t folded_pairs;   ///< The offered pairs that found their key there.
  std::uint64_t rejected_key;
  std::uint32_t has_rejected_key;
  std::uint32_t reserve_top;
  std::uint32_t entries;
  std::uint32_t groups;
};

/// Where a thread stopped when it found the arena full.
struct ResumePoint {
  std::uint32_t item;
  std::uint32_t pairs;  ///< How many of that item's pairs were stored.
};

/// The argument of every kernel. The pointers are the device's, as `Device::allocate` gave them.
struct DeviceArguments {
  DeviceStatus* status;

  const std::byte* input;  ///< Null for indices, which count from `first_index`.
  std::uint64_t first_index;
  std::uint64_t strings;      ///< What turns the items' pointers into addresses.
  std::uint64_t input_bytes;  ///< The bytes of the items alone. If they were staged, their strings follow them.
  std::uint64_t elements_per_item;
  ResumePoint* resume_points;
  bool resuming;
  EmitMode emit_mode;
  std::uint64_t seed;
  std::uint64_t key_range;

  std::byte* arena;
  std::uint32_t arena_granules;  ///< The arena's size, without the reserve that follows it.
  std::uint32_t warp_block_granules;
  std::uint64_t* warp_cursors;
  std::uint64_t* slots;
  std::uint64_t slot_mask;
  std::uint64_t most_probes;
  std::uint32_t shared_slots;
  const std::byte* old_arena;  ///< While the arena grows.
  const std::uint32_t* old_entries;

  std::uint32_t* entries;  ///< The nodes in use, each named by its first granule.
  std::uint32_t* next_entries;
  std::uint64_t* digits;  ///< This and `group_numbers` have one element for each entry.
  std::uint32_t* group_numbers;
  std::uint32_t* group_starts;

  std::byte* output;
  std::uint64_t output_bytes;
  std::uint64_t output_on_host;  ///< The host address that `output` will be copied to.

  std::uint32_t first;  ///< With `last`, the range of items or entries to work on.
  std::uint32_t last;
  std::uint32_t stride;  ///< The length of the runs to merge, or the distance between the values to fold.
};

/// A batch of input that is being staged for a device.
class BatchWriter {
 public:
  /// Makes the batch longer by `bytes`, and returns where to write them.
  virtual std::byte* extend(std::size_t bytes) = 0;

  std::size_t item_bytes = 1;
  std::size_t elements_per_item = 1;
  std::string strings;  ///< The strings of the items, which refer to them by offset.
  bool closed = false;  ///< Whether the batch can take no more input.

 protected:
  ~BatchWriter() = default;
};

/// When a device folds the values of a key in its one hash table.
enum class DeviceHashing {
  in_map,
  before_drain,  ///< In the kernel `fold_in_table`.
  never          ///< Only the blocks' own tables do.
};

/// How a job's kernels on one device must be launched, and what they can do.
struct DeviceShape {
  unsigned map_blocks;    ///< The blocks in a full grid of the map kernel.
  unsigned other_blocks;  ///< The most blocks that any other kernel is given.
  unsigned map_block_threads;
  unsigned warp_threads;       ///< The threads that share one cursor in the arena.
  std::size_t node_bytes;      ///< The size of a node, without its strings.
  std::size_t reserved_nodes;  ///< The nodes beyond the arena's end for each block, into which its table is emptied.
  bool folds;                  ///< Whether the kernels can combine the job's values.
  DeviceHashing hashing;
  bool sorts;         ///< Whether the device should be asked to sort.
  bool single_digit;  ///< Whether the keys' first digit orders them completely.
  bool signed_key;
  bool keys_in_slots = false;  ///< Whether the arena of a job that folds is itself the table.
};

struct DeviceLaunch {
  DeviceKernel kernel;
  unsigned blocks;  ///< With none, the launch only fails if the device has no code for the kernel.
  std::size_t feed;
  std::span<const std::byte* const> side_data;  ///< The addresses of the side data on this device.
  const DeviceStatus* status;
  void* queue;
  int* resident_blocks = nullptr;  ///< With no `blocks`, it may say here how many a multiprocessor can hold.
};

/// What a kernel needs of a feed's items.
enum class FeedItems {
  staged,  ///< They have to be converted on the host.
  plain,   ///< Their bytes, as they are.
  indices
};

/// The result of a job, where it stays on a device.
struct ResidentPairs {
  std::shared_ptr<const std::byte> data;
  std::size_t count = 0;
};

class Device;

/// The number of blocks in a grid that keeps the whole device busy.
unsigned full_grid_blocks(const Device& device);

/// A job's kernels, loaded on one device.
class DeviceKernels {
 public:
  virtual ~DeviceKernels() = default;

  [[nodiscard]] virtual DeviceShape shape() const = 0;
  /// The threads in a block of `kernel`. It may have to be built to tell.
  [[nodiscard]] virtual unsigned threads_of(DeviceKernel kernel) const = 0;
  [[nodiscard]] virtual std::vector<std::span<const std::byte>> side_data() const = 0;
  /// Queues a kernel, and returns the platform's error code.
  [[nodiscard]] virtual int launch(const DeviceLaunch& launch, const DeviceArguments& arguments) const = 0;
};

/// A job's code for one kind of device: the steps that need the job's types.
class DeviceProgram {
 public:
  virtual ~DeviceProgram() = default;

  [[nodiscard]] virtual Backend backend() const = 0;
  virtual void stage(std::size_t feed, const InputRange& range, BatchWriter& batch) const = 0;
  [[nodiscard]] virtual FeedItems items_of(std::size_t /*feed*/) const { return FeedItems::staged; }
  /// Where the result is to be left instead of being brought to the host, or null.
  [[nodiscard]] virtual ResidentPairs* resident_result() const { return nullptr; }
  [[nodiscard]] virtual std::unique_ptr<const DeviceKernels> load(Device& device) const = 0;
};

/// A job's programs, in order of preference.
using DevicePrograms = std::vector<std::unique_ptr<const DeviceProgram>>;

/// Returns the programs of `job`. A job that runs only on the CPU has none.
template <class... Access>
DevicePrograms device_programs_of([[maybe_unused]] const auto& job) {
  if constexpr (requires { job.template device_programs<Access...>(); }) {
    return job.template device_programs<Access...>();
  } else {
    return {};
  }
}

}  // namespace octad::detail
