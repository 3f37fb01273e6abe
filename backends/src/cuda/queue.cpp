#include "cuda/queue.hpp"

#include <algorithm>

#include "cuda/calls.hpp"
#include "cuda/cub_calls.hpp"

namespace octad::detail {
namespace {

struct CudaEvent final : DeviceEvent {
  explicit CudaEvent(int number) : device(number) {}
  CudaEvent(const CudaEvent&) = delete;
  CudaEvent& operator=(const CudaEvent&) = delete;
  ~CudaEvent() override {
    if (event != nullptr) release_on_device(device, [&] { return cudaEventDestroy(event); });
  }

  bool reached() override {
    const cudaError_t result = on_device(device, [&] { return cudaEventQuery(event); });
    if (result != cudaErrorNotReady) check_cuda(result, "finish a unit");
    return result == cudaSuccess;
  }

  int device;
  cudaEvent_t event = nullptr;
};

std::shared_ptr<DeviceEvent> mark_in(cudaStream_t stream, int device) {
  auto marked = std::make_shared<CudaEvent>(device);
  check_cuda(on_device(device, [&] { return cudaEventCreateWithFlags(&marked->event, cudaEventDisableTiming); }),
             "create an event");
  check_cuda(on_device(device, [&] { return cudaEventRecord(marked->event, stream); }), "record an event");
  return marked;
}

class CudaQueue final : public DeviceQueue {
 public:
  explicit CudaQueue(int device) : device_(device) {}
  CudaQueue(const CudaQueue&) = delete;
  CudaQueue& operator=(const CudaQueue&) = delete;
  ~CudaQueue() override {
    if (stream_ == nullptr) return;
    release_on_device(device_, [&] { return cudaStreamSynchronize(stream_); });
    release_on_device(device_, [&] { return cudaStreamDestroy(stream_); });
  }

  void open() {
    call("create a stream", [&] { return cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking); });
  }

  void copy_in(std::byte* device, const std::byte* host, std::size_t bytes) override {
    call("copy to the device", [&] { return cudaMemcpyAsync(device, host, bytes, cudaMemcpyHostToDevice, stream_); });
  }

  void copy_out(std::byte* pinned, const std::byte* device, std::size_t bytes) override {
    call("copy from the device",
         [&] { return cudaMemcpyAsync(pinned, device, bytes, cudaMemcpyDeviceToHost, stream_); });
  }

  void clear(std::byte* device, std::size_t bytes) override {
    call("clear memory", [&] { return cudaMemsetAsync(device, 0, bytes, stream_); });
  }

  void launch(const std::function<int(void*)>& start) override {
    call("launch a kernel", [&] { return static_cast<cudaError_t>(start(stream_)); });
  }

  std::size_t scratch_bytes(std::uint32_t count) override {
    std::size_t to_sort = 0;
    std::size_t to_sum = 0;
    call("plan a sort", [&] { return cub_radix_sort(nullptr, to_sort, {}, {}, count, stream_); });
    call("plan a scan", [&] { return cub_running_sum(nullptr, to_sum, nullptr, count, stream_); });
    return std::max({to_sort, to_sum, std::size_t{1}});
  }

  void radix_sort(SortArrays from, SortArrays to, std::uint32_t count, std::span<std::byte> scratch) override {
    std::size_t bytes = scratch.size();
    call("sort", [&] { return cub_radix_sort(scratch.data(), bytes, from, to, count, stream_); });
  }

  void running_sum(std::uint32_t* numbers, std::uint32_t count, std::span<std::byte> scratch) override {
    std::size_t bytes = scratch.size();
    call("scan", [&] { return cub_running_sum(scratch.data(), bytes, numbers, count, stream_); });
  }

  std::shared_ptr<DeviceEvent> mark() override { return mark_in(stream_, device_); }

  void wait_for(const DeviceEvent& event) override {
    call("wait for an event",
         [&] { return cudaStreamWaitEvent(stream_, static_cast<const CudaEvent&>(event).event, 0); });
  }

  void finish() override {
    call("finish a stream", [&] { return cudaStreamSynchronize(stream_); });
  }

 private:
  void call(const char* action, auto function) const { check_cuda(on_device(device_, function), action); }

  int device_;
  cudaStream_t stream_ = nullptr;
};

}  // namespace

// Declared in <octad/detail/device/resident.hpp>.
std::shared_ptr<const DeviceEvent> mark_users_stream(const void* memory, cudaStream_t stream) {
  cudaPointerAttributes found{};
  check_cuda(cudaPointerGetAttributes(&found, memory), "look at the input");
  if (found.type != cudaMemoryTypeDevice && found.type != cudaMemoryTypeManaged)
    throw Error("device_range was given memory that is not a GPU's");
  return mark_in(stream, found.device);
}

std::unique_ptr<DeviceQueue> make_cuda_queue(int device) {
  auto queue = std::make_unique<CudaQueue>(device);
  queue->open();
  return queue;
}

}  // namespace octad::detail
