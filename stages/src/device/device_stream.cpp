#include "device/device_stream.hpp"

#include <algorithm>
#include <bit>
#include <octad/error.hpp>

#include "device/stream_tuning.hpp"
#include "scheduler/scheduler.hpp"

namespace octad::detail {

DeviceStream::DeviceStream(Job& job, const JobConfig& config, ControlThread& control, const DeviceJobState& state,
                           const DeviceRoute& route, unsigned number)
    : job_(job),
      config_(config),
      control_(control),
      route_(route),
      program_(state.program),
      shape_(state.shape),
      number_(number),
      batch_bytes_(std::min(config.tuning.device_batch_bytes, state.arena_bytes)),
      launch_size_(shape_.warp_threads, config.tuning.device_launch_time),
      // A batch has room to spare for the input range that takes it past its target size.
      input_batches_{InputBatch(*state.memory, batch_bytes_ + batch_bytes_ / 4),
                     InputBatch(*state.memory, batch_bytes_ + batch_bytes_ / 4)},
      output_batches_{OutputBatch(*state.memory), OutputBatch(*state.memory)},
      grouper_(config, state, route.emit_mode),
      copies_in_(state.memory->device().make_queue()),
      copies_out_(state.memory->device().make_queue()) {
  grouper_.load_kernels(route.sorts);
}

// The map stage calls these.

bool DeviceStream::wants_input_from(std::size_t feed) const {
  if (filling_ == nullptr) return false;
  if (filling_->empty()) return true;
  return filling_->feed == feed && !filling_->closed && filling_->bytes() < batch_bytes_ &&
         filling_->items() < launch_size_.items();
}

void DeviceStream::map(std::size_t feed, std::uint64_t position, const InputRange& range, Unit& unit) {
  const Unit::Transfer timed(unit);
  if (filling_->empty()) {
    filling_->feed = feed;
    filling_->source = range.source;
    filling_->position = position;
  }
  program_.stage(feed, range, *filling_);
  // A stable job's batch must be contiguous input, and another mapper may take the next range.
  filling_->closed |= config_.options.stable;
}

bool DeviceStream::advance(MapOutput& output, Unit& unit) {
  const Unit::Transfer timed(unit);
  output_ = &output;
  unit_ = &unit;
  awaited_ = nullptr;
  resume_point_.resume();
  return !coroutine_.ended();
}

void DeviceStream::on_event(std::function<void()> ready) {
  ready_ = std::move(ready);
  Scheduler::hold(job_);
  try {
    control_.post([this] { poll(Clock::now()); });
  } catch (...) {
    job_.scheduler().release(job_);
    throw;
  }
}

// The event is polled, since a callback from the driver would not report a failure.
void DeviceStream::poll(Instant since) {
  try {
    if (!awaited_->reached()) {
      const Duration pause = std::max(tuning::event_poll_time, (Clock::now() - since) / tuning::event_poll_fraction);
      return control_.after(pause, [this, since] { poll(since); });
    }
    std::exchange(ready_, nullptr)();
  } catch (...) {
    job_.scheduler().stop(job_, std::current_exception());
  }
  job_.scheduler().release(job_);
}

// The coroutine and its steps.

Coroutine DeviceStream::run() {
  co_await fill(input_batches_[0]);
  for (std::size_t turn = 0; !input_batches_[turn % 2].empty(); ++turn)
    co_await map_batch(input_batches_[turn % 2], input_batches_[1 - turn % 2]);
  co_await drain();
}

Coroutine DeviceStream::map_batch(const InputBatch& batch, InputBatch& next) {
  if (std::exchange(sized_feed_, batch.feed) != batch.feed)
    launch_size_ = {shape_.warp_threads, config_.tuning.device_launch_time};
  if (config_.options.stable) sequence_ = {batch.feed, batch.source, batch.position, 0};
  for (std::uint32_t first = 0, last = 0; first < batch.items(); first = last) {
    last = first + launch_size_.part_of(batch.items() - first);
    const Instant start = Clock::now();
    const DeviceGrouper::Event mapped = grouper_.map(batch, first, last);
    if (last == batch.items()) co_await fill(next);
    co_await finish_unit(UnitKind::map, mapped, start);
    Coroutine rest = config_.options.stable ? map_rest_in_order(batch, first, last) : map_rest();
    co_await rest;
    launch_size_.observe(last - first, Clock::now() - start);
  }
}

Coroutine DeviceStream::fill(InputBatch& batch) {
  batch.clear();
  filling_ = &batch;
  co_await Coroutine::Pause(resume_point_);
  filling_ = nullptr;
  if (!batch.empty()) batch.send(*copies_in_);
}

Coroutine DeviceStream::map_rest() {
  while (grouper_.full()) {
    co_await drain();
    grouper_.reset(next_arena_bytes());
    co_await finish_unit(UnitKind::map, grouper_.resume_map());
  }
}

// A full arena holds only some of the pairs of many items, so they cannot be put in input order. They are dropped, and
// half as many items are mapped at a time.
Coroutine DeviceStream::map_rest_in_order(const InputBatch& batch, std::uint32_t first, std::uint32_t last) {
  for (std::uint32_t count = last - first;;) {
    if (grouper_.full()) {
      grouper_.reset(count == 1 ? 2 * grouper_.bytes() : next_arena_bytes());
      count -= count / 2;
    } else {
      co_await drain();
      grouper_.reset(grouper_.bytes());
      first += count;
      count = std::min(count, last - first);
      if (count == 0) co_return;
    }
    co_await finish_unit(UnitKind::map, grouper_.map(batch, first, first + count));
  }
}

// An empty arena must have room for the node that last failed to fit, or mapping would make no progress.
std::size_t DeviceStream::next_arena_bytes() const {
  return std::max<std::size_t>(grouper_.bytes(), 2 * grouper_.status().largest_failed_granules * granule_bytes);
}

Coroutine DeviceStream::drain() {
  pairs_ += grouper_.status().pairs;
  std::uint32_t count = grouper_.status().entries;
  if (count == 0) co_return;
  if (route_.sorts || route_.emit_mode == EmitMode::list_in_order)
    co_await finish_unit(UnitKind::partition, grouper_.partition());
  if (route_.sorts && !shape_.single_digit) {
    co_await finish_unit(UnitKind::quick_sort, grouper_.sort_tiles());
    if (count > grouper_.tile_entries()) co_await finish_unit(UnitKind::merge_sort, grouper_.merge_tiles());
  }
  if (route_.sorts && shape_.folds) {
    co_await finish_unit(UnitKind::reduce, grouper_.reduce());
    count = grouper_.status().groups;
  }
  if (route_.emit_mode == EmitMode::fold && shape_.hashing == DeviceHashing::before_drain) {
    co_await finish_unit(UnitKind::reduce, grouper_.fold_in_table());
    count = grouper_.status().groups;
  }
  co_await deliver(count);
  if (route_.runs_to != nullptr) route_.runs_to->accept_run(std::exchange(run_, {}), *unit_);
}

Coroutine DeviceStream::deliver(std::uint32_t count) {
  const std::size_t record_size = config_.shape.record.size;
  const std::size_t usual_record_bytes = std::max(grouper_.bytes_per_entry(), record_size);
  OutputBatch* arriving = nullptr;
  for (std::uint32_t first = 0; first < count;) {
    OutputBatch& output_batch = arriving == output_batches_.data() ? output_batches_[1] : output_batches_[0];
    output_batch.count = std::clamp<std::size_t>(batch_bytes_ / usual_record_bytes, 1, count - first);
    const auto last = static_cast<std::uint32_t>(first + output_batch.count);
    std::size_t bytes = output_batch.count * usual_record_bytes;
    // The batch is packed a second time if its strings turn out to be longer than the mean.
    for (std::size_t room = 0; room < bytes;) {
      output_batch.on_device.reserve(bytes);
      output_batch.pinned.reserve(bytes);
      room = std::min(output_batch.on_device.bytes().size(), output_batch.pinned.bytes().size());
      const DeviceGrouper::Event packed = grouper_.pack(first, last, output_batch);
      if (arriving != nullptr) co_await receive(*std::exchange(arriving, nullptr));
      co_await wait_for(packed);
      bytes = output_batch.count * record_size + grouper_.status().packed_string_bytes;
    }
    copies_out_->copy_out(output_batch.pinned.data(), output_batch.on_device.data(), bytes);
    output_batch.arrival = copies_out_->mark();
    arriving = &output_batch;
    first = last;
  }
  if (arriving != nullptr) co_await receive(*arriving);
}

Coroutine DeviceStream::receive(OutputBatch& output_batch) {
  co_await wait_for(output_batch.arrival);
  const Records records{output_batch.pinned.data(), output_batch.count};
  if (route_.runs_to == nullptr) {
    output_->adopt(records, sequence_, *unit_);
  } else {
    ChainWriter copy(unit_->memory(), config_.shape.record, records.count * config_.shape.record.size);
    copy.write(records);
    run_.append(copy.take());
  }
}

Coroutine DeviceStream::finish_unit(UnitKind kind, DeviceGrouper::Event event, Instant start) {
  co_await wait_for(std::move(event));
  job_.recorder().keep_device_unit(kind, number_, start);
  if (grouper_.status().has_rejected_key != 0) config_.reject_key(grouper_.status().rejected_key, shape_.signed_key);
}

Coroutine::Pause DeviceStream::wait_for(DeviceGrouper::Event event) {
  awaited_ = std::move(event);
  return Coroutine::Pause(resume_point_);
}

}  // namespace octad::detail
