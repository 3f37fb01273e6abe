#include "device/device_stream.hpp"

#include <algorithm>
#include <bit>
#include <octad/error.hpp>

#include "device/stream_tuning.hpp"
#include "scheduler/scheduler.hpp"

namespace octad::detail {

DeviceStream::DeviceStream(Job& job, const JobConfig& config, ControlThread& control, const DeviceJobState& state,
                           const DeviceRoute& route, StreamArena& arena, unsigned number)
    : job_(job),
      config_(config),
      control_(control),
      route_(route),
      state_(state),
      program_(state.program),
      shape_(state.shape),
      number_(number),
      batch_bytes_(std::min(config.tuning.device_batch_bytes, state.arena_bytes)),
      launch_size_(shape_.warp_threads, config.tuning.device_launch_time),
      // A batch has room to spare for the input range that takes it past its target size.
      input_batches_{InputBatch(*state.memory, batch_bytes_ + batch_bytes_ / 4),
                     InputBatch(*state.memory, batch_bytes_ + batch_bytes_ / 4)},
      output_batches_{OutputBatch(*state.memory), OutputBatch(*state.memory)},
      arena_(arena),
      copies_in_(state.memory->device().make_queue()),
      copies_out_(state.memory->device().make_queue()) {}

// The map stage calls these.

bool DeviceStream::wants_input_from(std::size_t feed) const {
  if (filling_ == nullptr) return false;
  if (filling_->empty()) return true;
  return filling_->feed == feed && !filling_->closed && filling_->bytes() < batch_bytes_ &&
         filling_->items() < launch_size_.items();
}

// A device that shares the input takes only what one launch will map, so that a slow one holds little back.
std::size_t DeviceStream::items_wanted(std::size_t feed) const {
  const DirectFeed& from = state_.feeds[feed];
  if (from.kind == DirectFeed::Kind::staged) return 0;
  const std::size_t most = from.kind == DirectFeed::Kind::pinned
                               ? divide_up(batch_bytes_, from.elements_per_item * from.element_bytes)
                               : tuning::max_direct_items;
  return state_.maps_all && route_.is_shared ? most : std::min(most, launch_size_.items());
}

void DeviceStream::map(std::size_t feed, std::uint64_t position, const InputRange& range, Unit& unit) {
  const Unit::Transfer timed(unit);
  if (filling_->empty()) {
    filling_->feed = feed;
    filling_->source = range.source;
    filling_->position = position;
  }
  const DirectFeed& from = state_.feeds[feed];
  from.kind == DirectFeed::Kind::staged ? program_.stage(feed, range, *filling_) : filling_->refer_to(from, range);
  // A stable job's batch must be contiguous input, and another mapper may take the next range.
  filling_->closed |= config_.options.stable;
}

bool DeviceStream::advance(MapOutput& output, Unit& unit) {
  const Unit::Transfer timed(unit);
  output_ = &output;
  unit_ = &unit;
  awaited_ = nullptr;
  awaited_turn_ = nullptr;
  resume_point_.resume();
  return !coroutine_.ended();
}

void DeviceStream::on_event(std::function<void()> ready) {
  // The stream that has the turn keeps the job open.
  if (awaited_turn_ != nullptr) return awaited_turn_->take(std::move(ready));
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
  co_await end();
}

Coroutine DeviceStream::map_batch(const InputBatch& batch, InputBatch& next) {
  if (std::exchange(sized_feed_, batch.feed) != batch.feed)
    launch_size_ = {shape_.warp_threads, config_.tuning.device_launch_time};
  if (config_.options.stable) sequence_ = {batch.feed, batch.source, batch.position, 0};
  const bool is_alone = arena_.streams == 1;
  if (!is_alone) co_await fill(next);  // Staging takes too long to keep the others waiting.
  for (std::uint32_t first = 0, last = 0; first < batch.items(); first = last) {
    co_await take(arena_.turns);
    if (grouper_.is_crowded()) {
      if (const auto bytes = grouper_.larger_size(config_.tuning.max_shared_arena_bytes)) co_await grow(*bytes);
    }
    last = first + launch_size_.part_of(batch.items() - first);
    const Instant start = Clock::now();
    const DeviceGrouper::Event mapped = grouper_.map(batch, first, last);
    if (is_alone && last == batch.items()) co_await fill(next);
    co_await finish_unit(UnitKind::map, mapped, start);
    Coroutine rest = config_.options.stable ? map_rest_in_order(batch, first, last) : map_rest();
    co_await rest;
    launch_size_.observe(last - first, Clock::now() - start);
    arena_.turns.pass_on();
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
    if (const auto bytes = grouper_.larger_size(route_.is_shared ? config_.tuning.max_shared_arena_bytes : 0)) {
      co_await grow(*bytes);
    } else {
      co_await drain();
      grouper_.reset(next_arena_bytes());
    }
    co_await finish_unit(UnitKind::map, grouper_.resume_map());
  }
}

Coroutine DeviceStream::grow(std::size_t bytes) {
  pairs_ += grouper_.status().pairs;
  if (grouper_.has_slots()) co_await wait_for(grouper_.list());
  co_await wait_for(grouper_.grow(bytes));
  grouper_.end_growth();
}

Coroutine DeviceStream::take(Turns& turns) {
  if (turns.try_to_take()) co_return;
  awaited_turn_ = &turns;
  co_await Coroutine::Pause(resume_point_);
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
