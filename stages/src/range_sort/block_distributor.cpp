#include "range_sort/block_distributor.hpp"

#include <algorithm>
#include <bit>
#include <memory>
#include <thread>
#include <utility>

#include "range_sort/tuning.hpp"
#include "scheduler/checkpoint.hpp"

namespace octad::detail {

BlockDistributor::BlockDistributor(std::byte* elements, std::size_t count, const Movable& movable, std::size_t buckets,
                                   unsigned workers, Memory memory)
    : elements_(elements),
      movable_(movable),
      block_(std::min(std::bit_ceil(divide_up(tuning::sort_block_bytes, movable.size)), max_block)),
      slots_(slot_buffer_.scratch<Slot>(memory, count / block_)),
      buckets_(buckets + 1),
      overflow_(memory, buckets * block_bytes()),
      workers_(workers) {
  std::uninitialized_value_construct(slots_.begin(), slots_.end());
}

void BlockDistributor::prepare(unsigned worker, Memory memory) {
  OpenBlocks& open = workers_[worker];
  if (!open.rooms.empty()) return;
  open.blocks = Buffer(memory, (bucket_count() + open.carriers.size() + 1) * block_bytes());
  open.rooms.resize(bucket_count());
  std::byte* next = open.blocks.data();
  for (Room& room : open.rooms) room = {std::exchange(next, next + block_bytes()), next};
  for (Carrier& carrier : open.carriers) carrier.block = std::exchange(next, next + block_bytes());
  open.spare = next;
}

// A worker has read more blocks than it has filled, so it always has an empty slot to write to.
void BlockDistributor::scatter(unsigned worker, std::size_t first, std::span<const std::uint32_t> buckets) noexcept {
  OpenBlocks& open = workers_[worker];
  while (!buckets.empty()) {
    const std::size_t moved = movable_.scatter(element(first), buckets, open.rooms.data());
    const int shift = std::countr_zero(block_);
    for (std::size_t slot = first >> shift; slot < (first + moved) >> shift; ++slot) {
      slots_[slot].link = std::exchange(open.first_empty_slot, slot);
      slots_[slot].state.store(State::empty, std::memory_order_relaxed);
    }
    const std::uint32_t bucket = buckets[moved - 1];
    first += moved;
    buckets = buckets.subspan(moved);
    Room& room = open.rooms[bucket];
    if (room.size() != 0) continue;
    room.records -= block_bytes();
    const std::size_t slot = open.first_empty_slot;
    movable_.relocate(room.records, block_, element(slot * block_));
    open.first_empty_slot = std::exchange(slots_[slot].link, bucket);
    slots_[slot].state.store(State::full, std::memory_order_relaxed);
  }
}

void BlockDistributor::plan() noexcept {
  const auto is_full = [](const Slot& slot) { return slot.state.load(std::memory_order_relaxed) == State::full; };
  for (const Slot& slot : slots_) {
    if (is_full(slot)) ++buckets_[slot.link].blocks;
  }
  for (std::size_t bucket = 0; bucket < bucket_count(); ++bucket) {
    std::size_t size = buckets_[bucket].blocks * block_;
    for (const OpenBlocks& open : workers_) size += open.rooms.empty() ? 0 : held_in(open.rooms[bucket]);
    buckets_[bucket].next_slot = divide_up(start_of(bucket), block_);
    buckets_[bucket + 1].start = start_of(bucket) + size;
  }
  for (std::size_t index = 0; index < slots_.size(); ++index) {
    Slot& slot = slots_[index];
    if (!is_full(slot)) continue;
    Bucket& bucket = buckets_[slot.link];
    if ((bucket.next_slot + 1) * block_ <= start_of(slot.link + 1)) {
      slot.link = bucket.next_slot++;
      continue;
    }
    take(index, overflow_.data() + slot.link * block_bytes());
    bucket.has_overflow = true;
    --bucket.blocks;
  }
}

// Empties a slot, and returns its block's link, or `none` if it holds no block that is still to be moved.
std::size_t BlockDistributor::take(std::size_t slot, std::byte* to) noexcept {
  std::atomic<State>& state = slots_[slot].state;
  State expected = State::full;
  if (state.load(std::memory_order_relaxed) != expected ||
      !state.compare_exchange_strong(expected, State::being_emptied)) {
    return none;
  }
  movable_.relocate(element(slot * block_), block_, to);
  state.store(State::empty, std::memory_order_release);
  return slots_[slot].link;
}

void BlockDistributor::exchange_at_destination(Carrier& carrier, std::byte*& spare) noexcept {
  const std::size_t slot = carrier.destination;
  carrier.destination = take(slot, spare);
  // Only this block is bound for the slot, but another worker may be just taking the old one out.
  while (slots_[slot].state.load(std::memory_order_acquire) != State::empty) std::this_thread::yield();
  movable_.relocate(carrier.block, block_, element(slot * block_));
  slots_[slot].state.store(State::at_rest, std::memory_order_relaxed);
  std::swap(carrier.block, spare);
}

void BlockDistributor::permute(unsigned worker, std::size_t first_slot, std::size_t last_slot) noexcept {
  OpenBlocks& open = workers_[worker];
  for (bool carrying = true; carrying && !unit_stopped();) {  // A chain can run through the whole range.
    carrying = false;
    for (Carrier& carrier : open.carriers) {
      if (carrier.destination != none) exchange_at_destination(carrier, open.spare);
      while (carrier.destination == none && first_slot != last_slot)
        carrier.destination = take(first_slot++, carrier.block);
      if (carrier.destination == none) continue;
      carrying = true;
      prefetch(&slots_[carrier.destination]);
      for (std::size_t at = 0; at <= tuning::sort_block_bytes; at += cache_line)
        prefetch(element(carrier.destination * block_), at);
    }
  }
}

void BlockDistributor::empty_open_blocks(std::size_t bucket, FunctionRef<void(std::byte*, std::size_t)> take_over) {
  if (buckets_[bucket].has_overflow) take_over(overflow_.data() + bucket * block_bytes(), block_);
  for (const OpenBlocks& open : workers_) {
    if (!open.rooms.empty()) take_over(open.blocks.data() + bucket * block_bytes(), held_in(open.rooms[bucket]));
  }
}

void BlockDistributor::complete(std::size_t bucket) noexcept {
  const Bucket& own = buckets_[bucket];
  const std::size_t blocks_start = own.blocks != 0 ? round_up(own.start, block_) : start_of(bucket + 1);
  std::size_t next = own.start;
  const auto fill = [&](std::byte* from, std::size_t count) {
    while (count != 0) {
      if (next == blocks_start) next += own.blocks * block_;
      const std::size_t taken = next < blocks_start ? std::min(count, blocks_start - next) : count;
      movable_.relocate(from, taken, element(next));
      from += taken * movable_.size;
      next += taken;
      count -= taken;
    }
  };
  empty_open_blocks(bucket, fill);
}

// The gaps are the empty slots and, once the last elements are scattered, the end of the range past the last slot.
void BlockDistributor::put_back() noexcept {
  std::size_t next = 0;
  const auto is_taken = [this](std::size_t slot) {
    return slot < slots_.size() && slots_[slot].state.load(std::memory_order_relaxed) != State::empty;
  };
  const auto fill = [&](std::byte* from, std::size_t count) {
    while (count != 0) {
      while (is_taken(next / block_)) next += block_;
      const std::size_t taken = std::min(count, block_ - next % block_);
      movable_.relocate(from, taken, element(next));
      from += taken * movable_.size;
      next += taken;
      count -= taken;
    }
  };
  for (std::size_t bucket = 0; bucket < bucket_count(); ++bucket) empty_open_blocks(bucket, fill);
  for (const OpenBlocks& open : workers_) {
    for (const Carrier& carrier : open.carriers) {
      if (carrier.destination != none) fill(carrier.block, block_);
    }
  }
}

}  // namespace octad::detail
