#include "device/device_streams.hpp"

#include <algorithm>
#include <octad/error.hpp>

#include "device/stream_tuning.hpp"
#include "device/tuning.hpp"
#include "memory/tuning.hpp"

namespace octad::detail {

unsigned full_grid_blocks(const Device& device) { return device.multiprocessors() * tuning::blocks_per_multiprocessor; }

std::unique_ptr<DeviceStreams> DeviceStreams::for_job(Job& job, const JobConfig& config, const Progress& progress,
                                                      Engine& engine, BlockSink& next) {
  const Backend backend = config.options.backend;
  if (backend == Backend::cpu) return nullptr;
  DevicePrograms programs = config.kernels.device_programs();
  if (is_device(backend)) std::erase_if(programs, [&](const auto& program) { return program->backend() != backend; });
  if (programs.empty()) return nullptr;
  return std::make_unique<DeviceStreams>(job, config, progress, engine, next, std::move(programs));
}

DeviceStreams::DeviceStreams(Job& job, const JobConfig& config, const Progress& progress, Engine& engine,
                             BlockSink& next, DevicePrograms programs)
    : job_(job),
      config_(config),
      engine_(engine),
      next_(next),
      programs_(std::move(programs)),
      estimator_(config, progress, *programs_.front()) {}

void DeviceStreams::open(Unit& unit) {
  const Unit::Transfer timed(unit);
  for (const auto& program : programs_) {
    if (streams_.empty()) open_devices_for(*program);
  }
}

void DeviceStreams::open_devices_for(const DeviceProgram& program) {
  DeviceSet& set = engine_.devices(program.backend());
  const DeviceSet::Devices devices = config_.options.backend == Backend::automatic ? set.accelerators() : set.devices();
  for (const auto& memory : devices) {
    const std::size_t share = std::max<std::size_t>(tuning::max_streams / devices.size(), 1);
    const std::size_t streams = std::min({std::size_t{engine_.streams()}, share, tuning::max_streams - size()});
    if (streams == 0) break;
    try {
      const DeviceJobState& state = make_state(program, memory, streams);
      for (std::size_t stream = 0; stream < streams; ++stream) {
        streams_.push_back(
            std::make_unique<DeviceStream>(job_, config_, *engine_.control(), state, route(state), size()));
      }
    } catch (const Error&) {
      if (config_.options.backend == program.backend()) throw;
    }
  }
}

DeviceRoute DeviceStreams::route(const DeviceJobState& state) const {
  const RunOptions& options = config_.options;
  const DeviceShape& shape = state.shape;
  if (options.stable) return {.emit_mode = EmitMode::list_in_order};
  if (shape.folds && (options.grouping != Grouping::sort || !shape.sorts))
    return {.emit_mode = EmitMode::fold, .sorts = shape.sorts && shape.hashing == DeviceHashing::never};
  if (!shape.sorts) return {};

  const bool may_sort = options.sorted ? options.grouping != Grouping::hash
                                       : options.grouping == Grouping::sort && !config_.shape.map_only();
  const bool only_runs = is_device(options.backend) && options.partitions <= 1 && !config_.shape.partitions;
  if (may_sort && only_runs) return {.sorts = true, .runs_to = &next_};
  // The host will sort these records again, so sorting them here pays only if it also combines them.
  return {.sorts = shape.folds};
}

const DeviceJobState& DeviceStreams::make_state(const DeviceProgram& program, std::shared_ptr<DeviceMemory> memory,
                                                std::size_t streams) {
  DeviceJobState& state =
      *states_.emplace_back(std::make_unique<DeviceJobState>(DeviceJobState{std::move(memory), program}));
  Device& device = state.memory->device();
  const auto queue = device.make_queue();
  for (const std::span<const std::byte> data : state.kernels->side_data()) {
    std::byte* const copy = state.side_buffers.emplace_back(*state.memory, Space::device).reserve(data.size());
    state.side_data.push_back(copy);
    if (!data.empty()) queue->copy_in(copy, data.data(), data.size());
  }
  queue->finish();

  const std::size_t affordable = state.memory->available_bytes() / streams / tuning::device_bytes_per_arena_byte;
  state.arena_bytes =
      std::min(config_.tuning.device_arena_bytes, std::max(std::bit_floor(affordable), tuning::min_slab_buffer));
  // What the blocks need for themselves counts as part of the arena, so a device with little room gets a smaller grid.
  DeviceShape& shape = state.shape;
  const std::size_t block_bytes =
      shape.map_block_threads * sizeof(ResumePoint) + shape.reserved_nodes * shape.node_bytes;
  shape.map_blocks = static_cast<unsigned>(std::clamp<std::size_t>(affordable / block_bytes, 1, shape.map_blocks));
  return state;
}

}  // namespace octad::detail
