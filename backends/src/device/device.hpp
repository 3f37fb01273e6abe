// The contract between a kind of device and the stages. Every failure is an `Error`; destructors ignore them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace octad::detail {

enum class Space { device, pinned };

/// A point in a queue.
class DeviceEvent {
 public:
  virtual ~DeviceEvent() = default;
  /// Does not wait. Throws if the work before it failed.
  virtual bool reached() = 0;
};

/// Digits, and the entries that move with them.
struct SortArrays {
  std::uint64_t* digits;
  std::uint32_t* entries;
};

/// Runs what it is given in order, and later. Its destructor waits for that.
class DeviceQueue {
 public:
  virtual ~DeviceQueue() = default;

  virtual void copy_in(std::byte* device, const std::byte* host, std::size_t bytes) = 0;
  virtual void copy_out(std::byte* pinned, const std::byte* device, std::size_t bytes) = 0;
  /// A multiple of four bytes.
  virtual void clear(std::byte* device, std::size_t bytes) = 0;
  /// `start` is given the platform's own queue, and returns its error code.
  virtual void launch(const std::function<int(void*)>& start) = 0;

  /// What the next two need for `count` elements.
  virtual std::size_t scratch_bytes(std::uint32_t count) = 0;
  /// It may overwrite `from`.
  virtual void radix_sort(SortArrays from, SortArrays to, std::uint32_t count, std::span<std::byte> scratch) = 0;
  /// Inclusive, and in place.
  virtual void running_sum(std::uint32_t* numbers, std::uint32_t count, std::span<std::byte> scratch) = 0;

  virtual std::shared_ptr<DeviceEvent> mark() = 0;
  /// What is queued from now on waits for an event of another queue.
  virtual void wait_for(const DeviceEvent& event) = 0;
  /// Blocks this thread until the queue is empty.
  virtual void finish() = 0;
};

class DeviceModule;

/// What a generated kernel may ask for.
struct BlockLimits {
  unsigned threads;
  std::size_t shared_bytes;
  bool has_doubles;
};

class Device {
 public:
  virtual ~Device() = default;

  [[nodiscard]] virtual std::string name() const = 0;
  /// Whether it would only take the workers' own cores from them.
  [[nodiscard]] virtual bool is_host_cpu() const { return false; }
  [[nodiscard]] virtual unsigned multiprocessors() const = 0;
  [[nodiscard]] virtual std::size_t free_bytes() const = 0;

  /// Null if there is no room. In `Space::device` it may be a handle, so the host never adds to it.
  virtual std::byte* allocate(Space space, std::size_t bytes) = 0;
  virtual void free(Space space, std::byte* memory) noexcept = 0;
  virtual std::unique_ptr<DeviceQueue> make_queue() = 0;

  [[nodiscard]] virtual BlockLimits block_limits() const = 0;
  /// Takes source in the dialect of jit/dialect.hpp, and compiles it unless it is cached.
  virtual std::shared_ptr<DeviceModule> build_generated(const std::string& source) = 0;
};

/// Lists a platform's devices, or throws why there are none.
using FindDevices = std::vector<std::unique_ptr<Device>> (*)();

/// Set if the program links the back end.
extern FindDevices find_cuda_devices;
extern FindDevices find_opencl_devices;

}  // namespace octad::detail
