#include "records/transfer.hpp"

#include <algorithm>
#include <cstring>

#include "records/tuning.hpp"
#include "support/spare_errors.hpp"

namespace octad::detail {
namespace {

void prefetch_bytes(const std::byte* bytes, std::size_t size) {
  for (std::size_t at = 0; at < std::min(size, tuning::piece_bytes); at += cache_line) prefetch(bytes, at);
}

}  // namespace

SliceInlet::SliceInlet(std::span<const Slice> slices, std::size_t record_size, Unit& unit, DoubleBuffer halves)
    : slices_(slices),
      record_size_(record_size),
      unit_(unit),
      halves_(halves),
      piece_records_(std::max<std::size_t>(
          (halves.half_bytes() != 0 ? halves.half_bytes() : tuning::piece_bytes) / record_size, 1)),
      upcoming_(cut_piece(0)) {}

Records SliceInlet::cut_piece(std::size_t skipped) {
  for (; rest_.count == 0 && !slices_.empty(); slices_ = slices_.subspan(1)) {
    rest_ = slices_.front().records;
    prefetch_bytes(rest_.data + rest_.count * record_size_, slices_.front().string_bytes);
  }
  // A short last piece would be done too soon to hide the fetching of the next, so it joins the piece before it.
  const bool leaves_a_stub = halves_.half_bytes() == 0 && rest_.count < piece_records_ + piece_records_ / 2;
  const Records piece{rest_.data, leaves_a_stub ? rest_.count : std::min(rest_.count, piece_records_)};
  rest_ = {rest_.data + piece.count * record_size_, rest_.count - piece.count};
  if (skipped < piece.count)
    prefetch_bytes(piece.data + skipped * record_size_, (piece.count - skipped) * record_size_);
  return piece;
}

Records SliceInlet::advance(std::size_t skipped) {
  if (unit_.job().stopped()) std::rethrow_exception(cancelled());
  const Records piece = std::exchange(upcoming_, cut_piece(skipped));
  if (halves_.half_bytes() == 0 || piece.count == 0) return piece;
  const Unit::Transfer timed(unit_);
  std::byte* const half = halves_.flip().data();
  std::memcpy(half, piece.data, piece.count * record_size_);
  return {half, piece.count};
}

Chain copy_of(const Slices& slices, const RecordType& type, std::size_t bytes, Unit& unit) {
  ChainWriter out(unit.memory(), type, bytes);
  SliceInlet in(slices, type.size, unit);
  for (Records piece = in.next(); piece.count != 0; piece = in.next()) out.write(piece);
  return out.take();
}

bool ChainOutlet::flush_and_reserve(std::size_t bytes) {
  require_fit("a record", bytes, halves_.half_bytes());
  drain();
  half_ = halves_.flip().data();
  room = {half_, half_ + halves_.half_bytes()};
  return true;
}

void ChainOutlet::drain() {
  if (room.records == half_) return;
  const Unit::Transfer timed(unit_);
  writer_.write({half_, static_cast<std::size_t>(room.records - half_) / writer_.type().size});
}

Chain ChainOutlet::finish() {
  drain();
  room = {};
  half_ = nullptr;
  return writer_.take();
}

}  // namespace octad::detail
