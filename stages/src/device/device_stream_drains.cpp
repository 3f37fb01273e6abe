// The steps of a `DeviceStream` that take records out of its arena.
#include <algorithm>
#include <memory>
#include <octad/error.hpp>

#include "device/device_stream.hpp"

namespace octad::detail {

Coroutine DeviceStream::drain() {
  if (program_.resident_result() != nullptr)
    throw Error(state_.memory->device().name() + ": the result is too large to stay on the device");
  arena_.was_drained = true;
  co_await group(false);
  co_await deliver(true);
}

// The last stream to end groups the arena, and all deliver it, since one worker could not keep up with the bus.
Coroutine DeviceStream::end() {
  ResidentPairs* const resident = program_.resident_result();
  co_await take(arena_.turns);
  const bool is_last = ++arena_.ended_streams == arena_.streams;
  if (is_last) co_await group(resident != nullptr || gives_result());
  if (is_last && resident != nullptr) co_await leave_on_device(*resident);
  arena_.turns.pass_on();
  if (!is_last) co_await take(arena_.last_drain);
  arena_.last_drain.pass_on();
  co_await deliver(false);
}

Coroutine DeviceStream::group(bool is_result) {
  pairs_ += grouper_.status().pairs;
  arena_.undelivered = arena_.count = grouper_.status().entries;
  if (arena_.count == 0) co_return;
  if (grouper_.has_slots()) co_await wait_for(grouper_.list());
  const bool sorts = route_.sorts || (is_result && config_.options.sorted);
  if (sorts || route_.emit_mode == EmitMode::list_in_order)
    co_await finish_unit(UnitKind::partition, grouper_.partition());
  if (sorts && !shape_.single_digit) {
    co_await finish_unit(UnitKind::quick_sort, grouper_.sort_tiles());
    if (arena_.count > grouper_.tile_entries()) co_await finish_unit(UnitKind::merge_sort, grouper_.merge_tiles());
  }
  const bool hashes = route_.emit_mode == EmitMode::fold && shape_.hashing == DeviceHashing::before_drain;
  if (!hashes && !(route_.sorts && shape_.folds)) co_return;
  const DeviceGrouper::Event folded = hashes ? grouper_.fold_in_table() : grouper_.reduce();
  co_await finish_unit(UnitKind::reduce, folded);
  arena_.undelivered = arena_.count = grouper_.status().groups;
}

// The pairs are packed a second time if they turn out to have strings.
Coroutine DeviceStream::leave_on_device(ResidentPairs& result) {
  const std::size_t pair_bytes = std::exchange(arena_.undelivered, 0) * config_.shape.pair.size;
  for (std::size_t bytes = pair_bytes; resident_pairs_.bytes().size() < bytes;) {
    resident_pairs_.reserve(bytes);
    co_await wait_for(grouper_.pack_pairs(resident_pairs_));
    bytes = pair_bytes + grouper_.status().packed_string_bytes;
  }
  const auto held = std::make_shared<LastingBuffer>(LastingBuffer{state_.memory, std::move(resident_pairs_)});
  result = {{held, held->buffer.data()}, arena_.count};
}

Coroutine DeviceStream::deliver(bool has_turn) {
  for (OutputBatch* arriving = nullptr;;) {
    OutputBatch& output_batch = arriving == output_batches_.data() ? output_batches_[1] : output_batches_[0];
    if (!has_turn) co_await take(arena_.turns);
    co_await pack(output_batch);
    if (!has_turn) arena_.turns.pass_on();
    if (output_batch.count != 0) {
      copies_out_->copy_out(output_batch.pinned.data(), output_batch.on_device.data(), output_batch.bytes);
      output_batch.arrival = copies_out_->mark();
    }
    if (arriving != nullptr) co_await receive(*arriving);
    if (output_batch.count == 0) break;
    arriving = &output_batch;
  }
  if (run_.count != 0) route_.runs_to->accept_run(std::exchange(run_, {}), *unit_);
}

// The batch is packed a second time if its strings turn out to be longer than the mean.
Coroutine DeviceStream::pack(OutputBatch& output_batch) {
  output_batch.count = 0;
  if (arena_.undelivered == 0) co_return;
  const std::size_t record_size = config_.shape.record.size;
  const std::size_t usual_record_bytes = std::max(grouper_.bytes_per_entry(), record_size);
  output_batch.first = arena_.count - arena_.undelivered;
  output_batch.count = std::clamp<std::size_t>(batch_bytes_ / usual_record_bytes, 1, arena_.undelivered);
  arena_.undelivered -= static_cast<std::uint32_t>(output_batch.count);
  output_batch.bytes = output_batch.count * usual_record_bytes;
  for (std::size_t room = 0; room < output_batch.bytes;) {
    output_batch.on_device.reserve(output_batch.bytes);
    output_batch.pinned.reserve(output_batch.bytes);
    room = std::min(output_batch.on_device.bytes().size(), output_batch.pinned.bytes().size());
    co_await wait_for(grouper_.pack(output_batch.first, arena_.count - arena_.undelivered, output_batch));
    output_batch.bytes = output_batch.count * record_size + grouper_.status().packed_string_bytes;
  }
}

Coroutine DeviceStream::receive(OutputBatch& output_batch) {
  co_await wait_for(output_batch.arrival);
  const Records records{output_batch.pinned.data(), output_batch.count};
  if (gives_result()) {
    route_.result_to->reduce({{records}}, output_batch.bytes, 0, output_batch.first, *unit_);
  } else if (route_.runs_to == nullptr) {
    output_->adopt(records, sequence_, *unit_);
  } else {
    ChainWriter copy(unit_->memory(), config_.shape.record, records.count * config_.shape.record.size);
    copy.write(records);
    run_.append(copy.take());
  }
}

}  // namespace octad::detail
