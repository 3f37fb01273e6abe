#include "records/chain.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <iterator>
#include <octad/detail/out_of_memory.hpp>

#include "memory/tuning.hpp"
#include "records/tuning.hpp"

namespace octad::detail {

std::size_t count_in(std::span<const Slice> slices) {
  std::size_t count = 0;
  for (const Slice& slice : slices) count += slice.records.count;
  return count;
}

void Chain::append(Chain later) {
  std::ranges::move(later.pages, std::back_inserter(pages));
  count += later.count;
  bytes += later.bytes;
  order = KeyOrder::unknown;
}

bool Chain::gather(Chain& more, std::size_t block_bytes) {
  const bool fits = bytes + more.bytes <= block_bytes - block_bytes / 32;
  if (fits) {
    append(std::exchange(more, {}));
  } else if (bytes > more.bytes) {
    std::swap(*this, more);
  }
  return fits;
}

void Chain::add_slices_to(Slices& slices) const {
  for (const Page& page : pages) slices.push_back({page.records()});
}

Slices Chain::slices() const {
  Slices all;
  add_slices_to(all);
  return all;
}

bool ChainWriter::flush_and_reserve(std::size_t bytes) {
  try {
    as_library([&] { add_page(bytes); });
  } catch (...) {
    failure_ = std::current_exception();
    throw;
  }
  return true;
}

void ChainWriter::add_page(std::size_t bytes) {
  count_written();
  Buffer buffer(memory_, std::max(bytes, next_page_bytes()));
  const Room fresh{buffer.data(), buffer.data() + buffer.size()};
  chain_.pages.emplace_back(std::move(buffer), 0, type_.destroy);
  room = counted_ = fresh;
}

// Pages get smaller towards the expected end, and larger past it, so that the last one wastes little.
std::size_t ChainWriter::next_page_bytes() const {
  const std::size_t written = chain_.bytes;
  if (written >= expected_bytes_) {
    return std::clamp(std::bit_ceil(written - expected_bytes_), tuning::min_page_bytes, tuning::max_page_bytes);
  }
  const std::size_t rest = expected_bytes_ - written;
  return rest < tuning::min_slab_buffer ? rest : std::min(std::bit_floor(rest), tuning::max_page_bytes);
}

void ChainWriter::write(Records records) {
  if (type_.copy != nullptr) return type_.copy(records, *this);
  while (records.count != 0) {
    if (room.size() < type_.size) flush_and_reserve(type_.size);
    const std::size_t count = std::min(records.count, room.size() / type_.size);
    std::memcpy(room.records, records.data, count * type_.size);
    room.records += count * type_.size;
    records = {records.data + count * type_.size, records.count - count};
  }
}

void ChainWriter::write(const Slices& slices) {
  for (const Slice& slice : slices) write(slice.records);
}

void ChainWriter::count_written() noexcept {
  if (chain_.pages.empty()) return;
  const std::size_t count = static_cast<std::size_t>(room.records - counted_.records) / type_.size;
  chain_.pages.back().count_ += count;
  chain_.count += count;
  chain_.bytes = bytes();
  counted_ = room;
}

Chain ChainWriter::take() {
  throw_if_failed();
  count_written();
  room = counted_ = {};
  expected_bytes_ = chain_.bytes;
  return std::exchange(chain_, {});
}

}  // namespace octad::detail
