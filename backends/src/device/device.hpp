// The contract between a kind of device and the stages. Every failure is thrown as an `Error`, except in destructors,
// which ignore failures.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace octad::detail {

enum class Space { device, pinned };

/// A point in a queue, which is reached once all the work before it has finished.
class DeviceEvent {
 public:
  virtual ~DeviceEvent() = default;
  /// Answers without waiting. Throws if the work before the event failed.
  virtual bool reached() = 0;
};

/// The arrays of a radix sort: the digits to sort by, and the entries that move with them.
struct SortArrays {
  std::uint64_t* digits;
  std::uint32_t* entries;
};

/// A CUDA stream or an OpenCL command queue. It runs its work asynchronously and in order, and its destructor waits for
/// that work.
class DeviceQueue {
 public:
  virtual ~DeviceQueue() = default;

  virtual void copy_in(std::byte* device, const std::byte* host, std::size_t bytes) = 0;
  virtual void copy_out(std::byte* pinned, const std::byte* device, std::size_t bytes) = 0;
  /// Fills a buffer with zeros. `bytes` must be a multiple of four.
  virtual void clear(std::byte* device, std::size_t bytes) = 0;
  /// Calls `start` with the platform's own queue, to launch kernels on it. `start` returns the platform's error code.
  virtual void launch(const std::function<int(void*)>& start) = 0;

  /// The scratch space that `radix_sort` and `running_sum` need for `count` elements.
  virtual std::size_t scratch_bytes(std::uint32_t count) = 0;
  /// Sorts `from` into `to` by its digits, and may overwrite `from`.
  virtual void radix_sort(SortArrays from, SortArrays to, std::uint32_t count, std::span<std::byte> scratch) = 0;
  /// Replaces `numbers` by their inclusive prefix sums.
  virtual void running_sum(std::uint32_t* numbers, std::uint32_t count, std::span<std::byte> scratch) = 0;

  /// Records an event after all the work that has been queued so far.
  virtual std::shared_ptr<DeviceEvent> mark() = 0;
  /// Makes all later work in this queue wait for an event of another queue.
  virtual void wait_for(const DeviceEvent& event) = 0;
  /// Blocks this thread until the queue is empty.
  virtual void finish() = 0;
};

class DeviceModule;

/// The most that one block of a generated kernel may ask of a device.
struct BlockLimits {
  unsigned threads;
  std::size_t shared_bytes;
  bool has_doubles;
};

class Device {
 public:
  virtual ~Device() = default;

  [[nodiscard]] virtual std::string name() const = 0;
  /// Whether the device is the host's own CPU, so that using it would only take cores from the workers.
  [[nodiscard]] virtual bool is_host_cpu() const { return false; }
  [[nodiscard]] virtual unsigned multiprocessors() const = 0;
  [[nodiscard]] virtual std::size_t free_bytes() const = 0;

  /// Whether memory that the user has allocated is on this device, or pinned.
  [[nodiscard]] virtual std::optional<Space> space_of(const void* /*memory*/) const { return std::nullopt; }

  /// Returns null if there is no room. In `Space::device` the result may be an opaque handle, so the host must never
  /// add an offset to it.
  virtual std::byte* allocate(Space space, std::size_t bytes) = 0;
  virtual void free(Space space, std::byte* memory) noexcept = 0;
  virtual std::unique_ptr<DeviceQueue> make_queue() = 0;

  [[nodiscard]] virtual BlockLimits block_limits() const = 0;
  /// Compiles `source`, which is in the dialect of jit/dialect.hpp, or loads it from the code cache.
  virtual std::shared_ptr<DeviceModule> build_generated(const std::string& source) = 0;
};

/// Lists a platform's devices, or throws an error that says why there are none.
using FindDevices = std::vector<std::unique_ptr<Device>> (*)();

/// Each of these is null unless the program links that back end.
extern FindDevices find_cuda_devices;
extern FindDevices find_opencl_devices;

}  // namespace octad::detail
