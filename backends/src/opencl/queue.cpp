#include "opencl/queue.hpp"

#include <optional>

#include "opencl/primitives.hpp"

namespace octad::detail {
namespace {

struct OpenClEvent final : DeviceEvent {
  bool reached() override {
    const auto state =
        query_opencl<cl_int>(opencl().clGetEventInfo, event.get(), cl_event_info{CL_EVENT_COMMAND_EXECUTION_STATUS});
    if (state < 0) check_opencl(state, "finish a unit");
    return state == CL_COMPLETE;
  }

  OpenClOwned<cl_event> event;
};

class OpenClQueue final : public DeviceQueue {
 public:
  OpenClQueue(OpenClDevice& device, OpenClOwned<cl_command_queue> queue) : device_(device), queue_(std::move(queue)) {}
  OpenClQueue(const OpenClQueue&) = delete;
  OpenClQueue& operator=(const OpenClQueue&) = delete;
  ~OpenClQueue() override { opencl().clFinish(queue_.get()); }

  void copy_in(std::byte* device, const std::byte* host, std::size_t bytes) override {
    check_opencl(
        opencl().clEnqueueWriteBuffer(queue_.get(), buffer_at(device), CL_FALSE, 0, bytes, host, 0, nullptr, nullptr),
        "copy to the device");
  }

  void copy_out(std::byte* pinned, const std::byte* device, std::size_t bytes) override {
    check_opencl(
        opencl().clEnqueueReadBuffer(queue_.get(), buffer_at(device), CL_FALSE, 0, bytes, pinned, 0, nullptr, nullptr),
        "copy from the device");
  }

  void clear(std::byte* device, std::size_t bytes) override {
    const cl_uint zero = 0;
    check_opencl(opencl().clEnqueueFillBuffer(queue_.get(), buffer_at(device), &zero, sizeof zero, 0, bytes, 0, nullptr,
                                              nullptr),
                 "clear memory");
  }

  void launch(const std::function<int(void*)>& start) override { check_opencl(start(queue_.get()), "launch a kernel"); }

  std::size_t scratch_bytes(std::uint32_t /*count*/) override { return primitives().scratch_bytes(); }

  void radix_sort(SortArrays from, SortArrays to, std::uint32_t count, std::span<std::byte> scratch) override {
    primitives().radix_sort(from, to, count, scratch.data());
  }

  void running_sum(std::uint32_t* numbers, std::uint32_t count, std::span<std::byte> scratch) override {
    primitives().running_sum(numbers, count, scratch.data());
  }

  // The queue is flushed, since otherwise its work need never start, and another queue could wait for the event for
  // ever.
  std::shared_ptr<DeviceEvent> mark() override {
    auto marked = std::make_shared<OpenClEvent>();
    cl_event event = nullptr;
    check_opencl(opencl().clEnqueueMarkerWithWaitList(queue_.get(), 0, nullptr, &event), "record an event");
    marked->event.reset(event);
    check_opencl(opencl().clFlush(queue_.get()), "start a queue");
    return marked;
  }

  void wait_for(const DeviceEvent& event) override {
    cl_event awaited = static_cast<const OpenClEvent&>(event).event.get();
    check_opencl(opencl().clEnqueueBarrierWithWaitList(queue_.get(), 1, &awaited, nullptr), "wait for an event");
  }

  void finish() override { check_opencl(opencl().clFinish(queue_.get()), "finish a queue"); }

 private:
  const Primitives& primitives() { return primitives_ ? *primitives_ : primitives_.emplace(device_, queue_.get()); }

  OpenClDevice& device_;
  OpenClOwned<cl_command_queue> queue_;
  std::optional<Primitives> primitives_;  // These are built only for a job that sorts.
};

}  // namespace

std::unique_ptr<DeviceQueue> make_opencl_queue(OpenClDevice& device, OpenClOwned<cl_command_queue> queue) {
  return std::make_unique<OpenClQueue>(device, std::move(queue));
}

}  // namespace octad::detail
