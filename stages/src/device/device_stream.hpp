#pragma once

#include <array>
#include <functional>
#include <memory>

#include "device/batch.hpp"
#include "device/coroutine.hpp"
#include "device/launch_size.hpp"
#include "device/stream_arena.hpp"
#include "map/device_mappers.hpp"
#include "map/map_output.hpp"
#include "os/control_thread.hpp"

namespace octad::detail {

/// A mapper that works on a device, with a queue each for copies in and out, and its arena's for kernels. While one
/// input batch is mapped, the next is staged and copied. While one output batch is copied out and passed on, the next
/// is packed.
///
/// A stream has no thread. It is a coroutine that runs inside map units, and pauses whenever it needs input, an
/// event or its turn.
class DeviceStream final : public DeviceMapper {
 public:
  DeviceStream(Job& job, const JobConfig& config, ControlThread& control, const DeviceJobState& state,
               const DeviceRoute& route, StreamArena& arena, unsigned number);

  [[nodiscard]] bool wants_input_from(std::size_t feed) const override;
  [[nodiscard]] std::size_t items_wanted(std::size_t feed) const override;
  void map(std::size_t feed, std::uint64_t position, const InputRange& range, Unit& unit) override;
  bool advance(MapOutput& output, Unit& unit) override;
  [[nodiscard]] bool awaits_event() const override { return awaited_ != nullptr || awaited_turn_ != nullptr; }
  void on_event(std::function<void()> ready) override;
  [[nodiscard]] std::uint64_t pairs() const override { return pairs_; }

 private:
  Coroutine run();
  Coroutine fill(InputBatch& batch);
  Coroutine map_batch(const InputBatch& batch, InputBatch& next);
  Coroutine map_rest();
  Coroutine map_rest_in_order(const InputBatch& batch, std::uint32_t first, std::uint32_t last);
  Coroutine grow(std::size_t bytes);
  Coroutine take(Turns& turns);

  // From the arena to the host, or to the result: device_stream_drains.cpp.
  Coroutine drain();
  Coroutine end();
  Coroutine group(bool is_result);
  Coroutine leave_on_device(ResidentPairs& result);
  Coroutine deliver(bool has_turn);
  Coroutine pack(OutputBatch& output_batch);
  Coroutine receive(OutputBatch& output_batch);
  [[nodiscard]] bool gives_result() const { return route_.result_to != nullptr && !arena_.was_drained; }

  Coroutine finish_unit(UnitKind kind, DeviceGrouper::Event event, Instant start = Clock::now());
  Coroutine::Pause wait_for(DeviceGrouper::Event event);
  [[nodiscard]] std::size_t next_arena_bytes() const;
  void poll(Instant since);

  Job& job_;
  const JobConfig& config_;
  ControlThread& control_;
  const DeviceRoute route_;
  const DeviceJobState& state_;
  const DeviceProgram& program_;
  const DeviceShape& shape_;
  const unsigned number_;
  const std::size_t batch_bytes_;
  LaunchSize launch_size_;
  std::size_t sized_feed_ = 0;  // The feed whose items `launch_size_` has learnt from.

  std::array<InputBatch, 2> input_batches_;
  std::array<OutputBatch, 2> output_batches_;
  StreamArena& arena_;
  DeviceGrouper& grouper_ = arena_.grouper;
  // The queues come after the buffers, so that their work has finished before those are freed.
  std::unique_ptr<DeviceQueue> copies_in_;
  std::unique_ptr<DeviceQueue> copies_out_;

  Coroutine coroutine_ = run();
  std::coroutine_handle<> resume_point_ = coroutine_.start_point();
  InputBatch* filling_ = nullptr;
  DeviceGrouper::Event awaited_;
  Turns* awaited_turn_ = nullptr;
  std::function<void()> ready_;
  MapOutput* output_ = nullptr;  // This and `unit_` belong to the worker that is running the coroutine.
  Unit* unit_ = nullptr;

  Sequence sequence_{};
  Chain run_;
  DeviceBuffer resident_pairs_{*state_.memory, Space::device};
  std::uint64_t pairs_ = 0;
};

}  // namespace octad::detail
