#include "opencl/queue.hpp"

#include <algorithm>
#include <optional>

#include "opencl/commands.hpp"
#include "opencl/primitives.hpp"

namespace octad::detail {
namespace {

/// Throws if the command has failed.
bool has_succeeded(const OpenClCommand& command) {
  const auto state =
      query_opencl<cl_int>(opencl().clGetEventInfo, command.get(), cl_event_info{CL_EVENT_COMMAND_EXECUTION_STATUS});
  if (state < 0) check_opencl(state, "finish a unit");
  return state == CL_COMPLETE;
}

struct OpenClEvent final : DeviceEvent {
  bool reached() override { return std::ranges::all_of(commands, has_succeeded); }

  std::vector<OpenClCommand> commands;  // The last is the marker.
};

class OpenClQueue final : public DeviceQueue {
 public:
  OpenClQueue(OpenClDevice& device, OpenClOwned<cl_command_queue> queue)
      : device_(device), commands_{std::move(queue)} {}
  OpenClQueue(const OpenClQueue&) = delete;
  OpenClQueue& operator=(const OpenClQueue&) = delete;
  ~OpenClQueue() override { opencl().clFinish(commands_.queue.get()); }

  void copy_in(std::byte* device, const std::byte* host, std::size_t bytes) override {
    check_opencl(
        commands_.enqueue(opencl().clEnqueueWriteBuffer, buffer_at(device), cl_bool{CL_FALSE}, 0U, bytes, host),
        "copy to the device");
  }

  void copy_out(std::byte* pinned, const std::byte* device, std::size_t bytes) override {
    check_opencl(
        commands_.enqueue(opencl().clEnqueueReadBuffer, buffer_at(device), cl_bool{CL_FALSE}, 0U, bytes, pinned),
        "copy from the device");
  }

  void clear(std::byte* device, std::size_t bytes) override {
    const cl_uint zero = 0;
    check_opencl(commands_.enqueue(opencl().clEnqueueFillBuffer, buffer_at(device), &zero, sizeof zero, 0U, bytes),
                 "clear memory");
  }

  void launch(const std::function<int(void*)>& start) override { check_opencl(start(&commands_), "launch a kernel"); }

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
    std::erase_if(commands_.unchecked, has_succeeded);
    check_opencl(commands_.enqueue(opencl().clEnqueueMarkerWithWaitList), "record an event");
    check_opencl(opencl().clFlush(commands_.queue.get()), "start a queue");
    auto marked = std::make_shared<OpenClEvent>();
    marked->commands = commands_.unchecked;
    return marked;
  }

  void wait_for(const DeviceEvent& event) override {
    const std::vector<OpenClCommand>& awaited = static_cast<const OpenClEvent&>(event).commands;
    cl_event marker = awaited.back().get();
    check_opencl(opencl().clEnqueueBarrierWithWaitList(commands_.queue.get(), 1, &marker, nullptr),
                 "wait for an event");
    commands_.unchecked.insert(commands_.unchecked.end(), awaited.begin(), awaited.end());
  }

  void finish() override {
    check_opencl(opencl().clFinish(commands_.queue.get()), "finish a queue");
    std::erase_if(commands_.unchecked, has_succeeded);
  }

 private:
  const Primitives& primitives() { return primitives_ ? *primitives_ : primitives_.emplace(device_, *this); }

  OpenClDevice& device_;
  OpenClCommands commands_;
  std::optional<Primitives> primitives_;  // These are built only for a job that sorts.
};

}  // namespace

std::unique_ptr<DeviceQueue> make_opencl_queue(OpenClDevice& device, OpenClOwned<cl_command_queue> queue) {
  return std::make_unique<OpenClQueue>(device, std::move(queue));
}

}  // namespace octad::detail
