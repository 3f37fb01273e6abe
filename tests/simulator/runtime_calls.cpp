// The CUDA runtime's calls. Each refuses what CUDA does not promise to accept.
#include <cuda_runtime.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <utility>

#include "block.hpp"
#include "machine.hpp"

using simulator::Machine;
using simulator::Mark;
using simulator::Memory;

namespace {

thread_local int current_device = 0;
thread_local cudaError_t last_error = cudaSuccess;

/// A call that releases something does so even as it fails, so that leaks can be counted.
enum class Kind { ordinary, releases };

cudaError_t call(auto body, Kind kind = Kind::ordinary) {
  Machine& machine = Machine::instance();
  const std::lock_guard lock(machine.mutex);
  cudaError_t result = cudaSuccess;
  if (machine.settings.devices == 0) result = cudaErrorInsufficientDriver;
  if (++machine.counts.calls == machine.settings.failing_call) result = cudaErrorUnknown;
  if ((result == cudaSuccess && !machine.faulted) || kind == Kind::releases) result = std::max(result, body(machine));
  if (machine.faulted) result = cudaErrorLaunchFailure;
  if (result != cudaSuccess && result != cudaErrorNotReady) last_error = result;
  return result;
}

cudaError_t queue(cudaStream_t stream, simulator::Operation operation) {
  stream->operations.push_back(std::move(operation));
  return cudaSuccess;
}

cudaError_t queue_kernel(Machine& machine, cudaStream_t stream, std::function<void()> work) {
  if (stream->device != current_device) return cudaErrorInvalidResourceHandle;
  ++machine.counts.launches.at(static_cast<std::size_t>(stream->device));
  return queue(stream, {.work = std::move(work), .is_kernel = true});
}

cudaError_t finish(Machine& machine, cudaStream_t stream) {
  const auto end = std::make_shared<Mark>(Mark{stream});
  queue(stream, {.reaches = end});
  machine.run_to(*end);
  return cudaSuccess;
}

cudaError_t allocate(Machine& machine, int owner, void** memory, std::size_t bytes) {
  *memory = machine.memory.allocate(owner, bytes);
  ++machine.counts.allocations;
  (owner == Memory::pinned ? machine.counts.pinned_bytes : machine.counts.device_bytes) += bytes;
  return *memory != nullptr ? cudaSuccess : cudaErrorMemoryAllocation;
}

cudaError_t release(void* memory, bool pinned) {
  return call(
      [&](Machine& machine) {
        const bool fits = (machine.memory.owner_of(memory, 0) == Memory::pinned) == pinned;
        return fits && machine.memory.free(memory) ? cudaSuccess : cudaErrorInvalidValue;
      },
      Kind::releases);
}

}  // namespace

cudaError_t simulator::find_kernel() {
  return call(
      [](Machine& machine) { return machine.settings.has_kernels ? cudaSuccess : cudaErrorNoKernelImageForDevice; });
}

cudaError_t simulator::find_occupancy(int* blocks, std::size_t shared_bytes) {
  constexpr std::size_t shared_in_multiprocessor = std::size_t{228} * 1024;
  return call([&](Machine& machine) {
    *blocks =
        std::min(machine.settings.resident_blocks, static_cast<int>(shared_in_multiprocessor / (shared_bytes + 1024)));
    return machine.settings.has_kernels ? cudaSuccess : cudaErrorNoKernelImageForDevice;
  });
}

cudaError_t simulator::launch(cudaStream_t stream, Launch launch) {
  return call([&](Machine& machine) {
    if (launch.blocks == 0 || launch.threads == 0 || launch.threads > max_block_threads ||
        launch.shared_bytes > max_shared_bytes) {
      return cudaErrorInvalidValue;
    }
    if (!machine.settings.has_kernels) return cudaErrorNoKernelImageForDevice;
    machine.counts.grids.push_back(launch.blocks);
    return queue_kernel(machine, stream, [&machine, launch] { machine.run_kernel(launch); });
  });
}

cudaError_t simulator::launch_library(cudaStream_t stream, void* scratch, std::size_t bytes,
                                      std::function<void()> work) {
  return call([&](Machine& machine) {
    if (last_error != cudaSuccess) return last_error;
    if (machine.memory.owner_of(scratch, bytes) != stream->device) return cudaErrorInvalidValue;
    return queue_kernel(machine, stream, [scratch, bytes, work] {
      std::memset(scratch, 0xEE, bytes);
      work();
    });
  });
}

// NOLINTBEGIN(readability-identifier-naming): CUDA's names.

const char* cudaGetErrorString(cudaError_t error) {
  switch (error) {
    case cudaErrorMemoryAllocation: return "out of memory";
    case cudaErrorLaunchFailure: return "a thread ended while its block or its warp waited for it";
    case cudaErrorNoKernelImageForDevice: return "no kernel image is available for execution on the device";
    case cudaErrorUnknown: return "a simulated failure";
    default: return "an invalid call";
  }
}

cudaError_t cudaGetLastError() { return std::exchange(last_error, cudaSuccess); }

cudaError_t cudaGetDeviceCount(int* count) {
  return call([&](Machine& machine) { return *count = machine.settings.devices, cudaSuccess; });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int /*device*/) {
  return call([&](Machine& machine) {
    *properties = {
        "simulated", 7, 5, machine.settings.multiprocessors, simulator::max_block_threads, simulator::max_shared_bytes};
    return cudaSuccess;
  });
}

cudaError_t cudaGetDevice(int* device) {
  return call([&](Machine&) { return *device = current_device, cudaSuccess; });
}

cudaError_t cudaSetDevice(int device) {
  return call([&](Machine& machine) {
    if (device >= machine.settings.devices) return cudaErrorInvalidValue;
    return current_device = device, cudaSuccess;
  });
}

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  return call([&](Machine& machine) {
    *total = machine.settings.device_bytes;
    return *free = *total - machine.memory.used_by(current_device), cudaSuccess;
  });
}

cudaError_t cudaMalloc(void** memory, std::size_t bytes) {
  return call([&](Machine& machine) {
    const std::size_t used = machine.memory.used_by(current_device) + bytes;
    if (used > machine.settings.device_bytes) return cudaErrorMemoryAllocation;

    return allocate(machine, current_device, memory, bytes);
  });
}

cudaError_t cudaMallocHost(void** memory, std::size_t bytes) {
  return call([&](Machine& machine) { return allocate(machine, Memory::pinned, memory, bytes); });
}

// Neither of these waits for the work that uses the buffer.
cudaError_t cudaFree(void* memory) { return release(memory, false); }
cudaError_t cudaFreeHost(void* memory) { return release(memory, true); }

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* memory) {
  return call([&](Machine& machine) {
    const int owner = machine.memory.owner_of(memory, 1);
    *attributes = {owner == Memory::pinned ? cudaMemoryTypeHost : cudaMemoryTypeDevice, owner};
    if (owner == Memory::nowhere) attributes->type = cudaMemoryTypeUnregistered;
    return cudaSuccess;
  });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  return call([&](Machine& machine) {
    const bool inward = kind == cudaMemcpyHostToDevice;
    const int host_owner = machine.memory.owner_of(inward ? from : to, bytes);
    if (machine.memory.owner_of(inward ? to : from, bytes) != stream->device) return cudaErrorInvalidValue;
    if (host_owner != Memory::pinned && !(inward && host_owner == Memory::nowhere)) return cudaErrorInvalidValue;
    if (inward && machine.has_unfinished_kernel()) ++machine.counts.copies_queued_during_kernels;
    (inward ? machine.counts.bytes_in : machine.counts.bytes_out) += bytes;
    return queue(stream, {.work = [=] { std::memcpy(to, from, bytes); }});
  });
}

cudaError_t cudaMemsetAsync(void* memory, int byte, std::size_t bytes, cudaStream_t stream) {
  return call([&](Machine& machine) {
    if (machine.memory.owner_of(memory, bytes) != stream->device) return cudaErrorInvalidValue;
    machine.counts.bytes_cleared += bytes;
    return queue(stream, {.work = [=] { std::memset(memory, byte, bytes); }});
  });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
  return call([&](Machine& machine) {
    return *stream = machine.streams.emplace_back(new CUstream_st{current_device}), cudaSuccess;
  });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return call([&](Machine& machine) { return finish(machine, stream); }, Kind::releases);
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  return call([&](Machine& machine) {
    if (machine.settings.plant == simulator::Plant::missing_event_wait) return cudaSuccess;
    return queue(stream, {.awaits = event->mark});
  });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return call(
      [&](Machine& machine) {
        finish(machine, stream);
        std::erase(machine.streams, stream);
        delete stream;
        return cudaSuccess;
      },
      Kind::releases);
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned /*flags*/) {
  return call([&](Machine& machine) {
    ++machine.events;
    return *event = new CUevent_st{current_device}, cudaSuccess;
  });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return call([&](Machine& machine) {
    if (stream == nullptr) return cudaSuccess;  // Nothing is ever queued in the default stream.
    if (event->device != stream->device) return cudaErrorInvalidResourceHandle;
    event->mark = std::make_shared<Mark>(Mark{.stream = stream, .refusals = machine.random() % 4 == 0 ? 1U : 0U});
    return queue(stream, {.reaches = event->mark});
  });
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  return call([&](Machine& machine) {
    if (!event->mark || event->mark->reached) return cudaSuccess;
    if (event->mark->refusals != 0) return --event->mark->refusals, cudaErrorNotReady;
    machine.run_to(*event->mark);
    return cudaSuccess;
  });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return call(
      [&](Machine& machine) {
        --machine.events;
        delete event;
        return cudaSuccess;
      },
      Kind::releases);
}

// NOLINTEND(readability-identifier-naming)
