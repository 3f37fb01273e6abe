#include "device/device_streams.hpp"

#include <algorithm>
#include <octad/error.hpp>

#include "device/stream_tuning.hpp"
#include "device/tuning.hpp"
#include "memory/tuning.hpp"

namespace octad::detail {

unsigned full_grid_blocks(const Device& device) { return device.multiprocessors() * tuning::blocks_per_multiprocessor; }

std::unique_ptr<DeviceStreams> DeviceStreams::for_job(Job& job, const JobConfig& config, const Progress& progress,
                                                      Engine& engine, const std::vector<FeedSpec>& feeds, Sinks sinks) {
  const Backend backend = config.options.backend;
  if (backend == Backend::cpu) return nullptr;
  DevicePrograms programs = config.kernels.device_programs();
  if (is_device(backend)) std::erase_if(programs, [&](const auto& program) { return program->backend() != backend; });
  if (programs.empty()) return nullptr;
  return std::make_unique<DeviceStreams>(job, config, progress, engine, feeds, sinks, std::move(programs));
}

DeviceStreams::DeviceStreams(Job& job, const JobConfig& config, const Progress& progress, Engine& engine,
                             const std::vector<FeedSpec>& feeds, Sinks sinks, DevicePrograms programs)
    : job_(job),
      config_(config),
      engine_(engine),
      sinks_(sinks),
      programs_(std::move(programs)),
      estimator_(config, progress, *programs_.front()) {
  for (const FeedSpec& feed : feeds) {
    const auto* const memory = std::get_if<MemorySpec>(&feed);
    feeds_.push_back(memory != nullptr ? std::optional(*memory) : std::nullopt);
  }
}

void DeviceStreams::open(Unit& unit) {
  const Unit::Transfer timed(unit);
  for (const auto& program : programs_) {
    if (streams_.empty()) open_devices_for(*program);
  }
}

// A job whose input or result is on a device has only that one.
DeviceSet::Devices DeviceStreams::devices_for(const DeviceProgram& program) const {
  DeviceSet& set = engine_.devices(program.backend());
  DeviceSet::Devices devices = config_.options.backend == Backend::automatic ? set.accelerators() : set.devices();
  bool wants_one = program.resident_result() != nullptr;
  for (const std::optional<MemorySpec>& feed : feeds_) {
    if (!feed || !feed->on_device) continue;
    std::erase_if(devices,
                  [&](const auto& one) { return one->device().space_of(feed->segments[0].data) != Space::device; });
    if (devices.empty()) throw Error("the input is on several GPUs, or on one that the runtime does not use");
    wants_one = true;
  }
  if (wants_one) devices.resize(1);
  return devices;
}

void DeviceStreams::open_devices_for(const DeviceProgram& program) {
  const DeviceSet::Devices devices = devices_for(program);
  for (const auto& memory : devices) {
    const std::size_t share = std::max<std::size_t>(tuning::max_streams / devices.size(), 1);
    const std::size_t streams = std::min({std::size_t{engine_.streams()}, share, tuning::max_streams - size()});
    if (streams == 0) break;
    try {
      DeviceJobState& state = *states_.emplace_back(std::make_unique<DeviceJobState>(DeviceJobState{memory, program}));
      state.maps_all = devices.size() == 1 && is_device(config_.options.backend);
      open_streams(state, streams);
    } catch (const Error&) {
      if (config_.options.backend == program.backend()) throw;
    }
  }
}

void DeviceStreams::open_streams(DeviceJobState& state, std::size_t streams) {
  const DeviceRoute way = route(state);
  place_input(state);
  size_grid(state, way.emit_mode, streams);
  const std::size_t bytes =
      std::min(state.arena_bytes, way.is_shared ? config_.tuning.first_shared_arena_bytes : SIZE_MAX);
  for (std::size_t stream = 0; stream < streams; ++stream) {
    if (stream == 0 || !way.is_shared) {
      // NOLINTNEXTLINE(modernize-make-unique): it cannot be moved, and only braces make it in place.
      arenas_.push_back(std::unique_ptr<StreamArena>(new StreamArena{{config_, state, way.emit_mode, bytes}}));
      arenas_.back()->grouper.load_kernels(way.sorts);
    }
    StreamArena& arena = *arenas_.back();
    streams_.push_back(std::make_unique<DeviceStream>(job_, config_, *engine_.control(), state, way, arena, size()));
    ++arena.streams;
  }
}

DeviceRoute DeviceStreams::route(const DeviceJobState& state) const {
  const RunOptions& options = config_.options;
  const DeviceShape& shape = state.shape;
  if (options.stable) return {.emit_mode = EmitMode::list_in_order};
  if (state.program.resident_result() != nullptr)
    return {.emit_mode = shape.folds ? EmitMode::fold : EmitMode::list, .is_shared = true};
  const bool has_one_partition = options.partitions <= 1 && !config_.shape.partitions;
  if (shape.folds && options.grouping != Grouping::sort && shape.hashing == DeviceHashing::in_map) {
    // A `reduce` may be slow, and the host's stages share it among all the workers.
    const bool is_result = state.maps_all && has_one_partition && !config_.shape.reduces;
    return {.emit_mode = EmitMode::fold, .is_shared = true, .result_to = is_result ? sinks_.reducer : nullptr};
  }
  if (shape.folds && (options.grouping != Grouping::sort || !shape.sorts))
    return {.emit_mode = EmitMode::fold, .sorts = shape.sorts && shape.hashing == DeviceHashing::never};
  if (!shape.sorts) return {};

  const bool may_sort = options.sorted ? options.grouping != Grouping::hash
                                       : options.grouping == Grouping::sort && !config_.shape.map_only();
  const bool only_runs = is_device(options.backend) && has_one_partition;
  if (may_sort && only_runs) return {.sorts = true, .runs_to = &sinks_.next};
  // The host will sort these records again, so sorting them here pays only if it also combines them.
  return {.sorts = shape.folds};
}

void DeviceStreams::place_input(DeviceJobState& state) {
  const auto queue = state.memory->device().make_queue();
  KeptArrays& kept = engine_.kept_arrays();
  for (const std::span<const std::byte> data : state.kernels->side_data()) {
    if (auto copy = kept.copy_of(data, state.memory, state.program.backend() == Backend::cuda)) {
      state.side_data.push_back(state.kept_side_data.emplace_back(std::move(copy)).get());
      continue;
    }
    std::byte* const copy = state.side_buffers.emplace_back(*state.memory, Space::device).reserve(data.size());
    state.side_data.push_back(copy);
    if (!data.empty()) queue->copy_in(copy, data.data(), data.size());
  }
  queue->finish();
  for (const std::optional<MemorySpec>& feed : feeds_)
    state.feeds.emplace_back(feed ? &*feed : nullptr, state.program.items_of(state.feeds.size()), state.memory, kept);
}

void DeviceStreams::size_grid(DeviceJobState& state, EmitMode emit_mode, std::size_t streams) const {
  DeviceShape& shape = state.shape;
  Device& device = state.memory->device();
  DeviceArguments arguments{};
  arguments.shared_slots = emit_mode == EmitMode::fold ? static_cast<std::uint32_t>(shape.reserved_nodes) : 0;
  int resident_blocks = 0;
  device.make_queue()->launch([&](void* queue) {
    return state.kernels->launch({DeviceKernel::map, 0, 0, state.side_data, nullptr, queue, &resident_blocks},
                                 arguments);
  });
  if (resident_blocks > 0) shape.map_blocks = device.multiprocessors() * static_cast<unsigned>(resident_blocks);

  const std::size_t affordable = state.memory->available_bytes() / streams / tuning::device_bytes_per_arena_byte;
  state.arena_bytes =
      std::min(config_.tuning.device_arena_bytes, std::max(std::bit_floor(affordable), tuning::min_slab_buffer));
  // What the blocks need for themselves counts as part of the arena, so a device with little room gets a smaller grid.
  const std::size_t block_bytes =
      shape.map_block_threads * sizeof(ResumePoint) + shape.reserved_nodes * shape.node_bytes;
  shape.map_blocks = static_cast<unsigned>(std::clamp<std::size_t>(affordable / block_bytes, 1, shape.map_blocks));
}

}  // namespace octad::detail
