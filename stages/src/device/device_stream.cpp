#include "device/device_stream.hpp"

#include <algorithm>
#include <bit>
#include <octad/error.hpp>

#include "device/stream_tuning.hpp"
#include "scheduler/scheduler.hpp"

namespace octad::detail {

DeviceStream::DeviceStream(Job& job, const JobConfig& config, ControlThread& control, const DeviceJobState& station,
                           const DeviceRoute& route, unsigned number)
    : job_(job),
      config_(config),
      control_(control),
      route_(route),
      program_(station.program),
      shape_(station.shape),
      number_(number),
      batch_bytes_(std::min(config.tuning.device_batch_bytes, station.pool_bytes)),
      grain_(std::min(tuning::min_batch_bytes_per_thread * shape_.map_blocks * block_threads, batch_bytes_),
             batch_bytes_),
      // With room for the stretch that takes it over its aim.
      batches_{Batch(*station.memory, batch_bytes_ + batch_bytes_ / 4),
               Batch(*station.memory, batch_bytes_ + batch_bytes_ / 4)},
      parcels_{OutputBatch(*station.memory), OutputBatch(*station.memory)},
      pool_(config, station, route.keeping),
      copies_in_(station.memory->device().make_queue()),
      copies_out_(station.memory->device().make_queue()) {}

// The mapper's side.

bool DeviceStream::wants_input_from(std::size_t feed) const {
  if (filling_ == nullptr) return false;
  return filling_->empty() || (filling_->feed == feed && !filling_->closed && filling_->bytes() < grain_.items());
}

void DeviceStream::map(std::size_t feed, std::uint64_t position, const InputRange& stretch, Unit& unit) {
  const Unit::Transfer timed(unit);
  if (filling_->empty()) {
    filling_->feed = feed;
    filling_->source = stretch.source;
    filling_->position = position;
  }
  program_.stage(feed, stretch, *filling_);
  filling_->closed |= config_.options.stable;  // Another mapper may take the stretch that follows.
}

bool DeviceStream::advance(MapOutput& output, Unit& unit) {
  const Unit::Transfer timed(unit);
  output_ = &output;
  unit_ = &unit;
  awaited_ = nullptr;
  resume_point_.resume();
  return !routine_.ended();
}

void DeviceStream::on_event(std::function<void()> ready) {
  ready_ = std::move(ready);
  job_.scheduler().hold(job_);
  try {
    control_.post([this] { poll(Clock::now()); });
  } catch (...) {
    job_.scheduler().release(job_);
    throw;
  }
}

// Asking, unlike a callback from the driver, also learns of a failure.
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

// The routine.

Coroutine DeviceStream::run() {
  co_await fill(batches_[0]);
  for (std::size_t turn = 0; !batches_[turn % 2].empty(); ++turn) {
    const Batch& batch = batches_[turn % 2];
    const Instant start = Clock::now();
    const DeviceGrouper::Event mapped = pool_.map(batch, 0, batch.items());
    co_await fill(batches_[1 - turn % 2]);
    co_await finish(UnitKind::map, mapped, start);
    Coroutine rest = config_.options.stable ? map_rest_in_order(batch) : map_rest();
    co_await rest;
    grain_.observe(batch.bytes(), Clock::now() - start, tuning::batch_time);
  }
  co_await drain();
}

Coroutine DeviceStream::fill(Batch& batch) {
  batch.clear();
  filling_ = &batch;
  co_await Coroutine::Pause(resume_point_);
  filling_ = nullptr;
  if (!batch.empty()) batch.send(*copies_in_);
}

Coroutine DeviceStream::map_rest() {
  while (pool_.full()) {
    co_await drain();
    pool_.reset(next_pool_bytes());
    co_await finish(UnitKind::map, pool_.resume_map());
  }
}

// A full pool holds some pairs of many items, which cannot be put in order. So they are dropped, and fewer items are
// mapped at a time.
Coroutine DeviceStream::map_rest_in_order(const Batch& batch) {
  sequence_ = {batch.feed, batch.source, batch.position, 0};
  for (std::uint32_t first = 0, count = batch.items();;) {
    if (pool_.full()) {
      pool_.reset(count == 1 ? 2 * pool_.bytes() : next_pool_bytes());
      count -= count / 2;
    } else {
      co_await drain();
      pool_.reset(pool_.bytes());
      first += count;
      count = std::min(count, batch.items() - first);
      if (count == 0) co_return;
    }
    co_await finish(UnitKind::map, pool_.map(batch, first, first + count));
  }
}

// An empty pool must have room for the first node that is asked of it, or mapping would never get further.
std::size_t DeviceStream::next_pool_bytes() const {
  return std::max<std::size_t>(pool_.bytes(), 2 * pool_.status().largest_refusal * granule_bytes);
}

Coroutine DeviceStream::drain() {
  pairs_ += pool_.status().pairs;
  std::uint32_t count = pool_.status().entries;
  if (count == 0) co_return;
  if (route_.sorts || route_.keeping == Keeping::list_in_order) co_await finish(UnitKind::partition, pool_.partition());
  if (route_.sorts && !shape_.single_digit) {
    co_await finish(UnitKind::quick_sort, pool_.sort_tiles());
    if (count > shape_.block_threads) co_await finish(UnitKind::merge_sort, pool_.merge_tiles());
  }
  if (route_.sorts && shape_.folds) {
    co_await finish(UnitKind::reduce, pool_.reduce());
    count = pool_.status().groups;
  }
  if (route_.keeping == Keeping::fold && !shape_.hashes_in_map) {
    co_await finish(UnitKind::reduce, pool_.fold_in_table());
    count = pool_.status().groups;
  }
  co_await deliver(count);
  if (route_.runs_to != nullptr) route_.runs_to->accept_run(std::exchange(run_, {}), *unit_);
}

Coroutine DeviceStream::deliver(std::uint32_t count) {
  const std::size_t record_size = config_.shape.record.size;
  const std::size_t usual_record_bytes = std::max(pool_.bytes_per_entry(), record_size);
  OutputBatch* arriving = nullptr;
  for (std::uint32_t first = 0; first < count;) {
    OutputBatch& parcel = arriving == parcels_.data() ? parcels_[1] : parcels_[0];
    parcel.count = std::clamp<std::size_t>(batch_bytes_ / usual_record_bytes, 1, count - first);
    const auto last = static_cast<std::uint32_t>(first + parcel.count);
    std::size_t bytes = parcel.count * usual_record_bytes;
    // Twice, if these strings are longer than usual.
    for (std::size_t room = 0; room < bytes;) {
      parcel.on_device.reserve(bytes);
      parcel.pinned.reserve(bytes);
      room = std::min(parcel.on_device.bytes().size(), parcel.pinned.bytes().size());
      const DeviceGrouper::Event packed = pool_.pack(first, last, parcel);
      if (arriving != nullptr) co_await receive(*std::exchange(arriving, nullptr));
      co_await reach(packed);
      bytes = parcel.count * record_size + pool_.status().packed_string_bytes;
    }
    copies_out_->copy_out(parcel.pinned.data(), parcel.on_device.data(), bytes);
    parcel.arrival = copies_out_->mark();
    arriving = &parcel;
    first = last;
  }
  if (arriving != nullptr) co_await receive(*arriving);
}

Coroutine DeviceStream::receive(OutputBatch& parcel) {
  co_await reach(parcel.arrival);
  const Records records{parcel.pinned.data(), parcel.count};
  if (route_.runs_to == nullptr) {
    output_->adopt(records, sequence_, *unit_);
  } else {
    ChainWriter copy(unit_->memory(), config_.shape.record, records.count * config_.shape.record.size);
    copy.write(records);
    run_.append(copy.take());
  }
}

Coroutine DeviceStream::finish(UnitKind kind, DeviceGrouper::Event event, Instant start) {
  co_await reach(std::move(event));
  job_.recorder().keep_device_unit(kind, number_, start);
  if (pool_.status().rejects != 0) config_.reject_key(pool_.status().rejected_key, shape_.signed_key);
}

Coroutine::Pause DeviceStream::reach(DeviceGrouper::Event event) {
  awaited_ = std::move(event);
  return Coroutine::Pause(resume_point_);
}

}  // namespace octad::detail
