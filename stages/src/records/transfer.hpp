// What stands for the Cell's DMA. By default, records are prefetched on their way into a kernel, and written in place
// on their way out. In strict emulation they are copied through the halves of a local store, and the copies are timed.
#pragma once

#include <octad/detail/records.hpp>
#include <span>

#include "memory/staging_area.hpp"
#include "records/chain.hpp"
#include "scheduler/job.hpp"

namespace octad::detail {

/// Feeds slices to a kernel. Throws `Cancelled` once the job has stopped.
class SliceInlet final : public Inlet {
 public:
  /// With no `halves`, the pieces are the records themselves.
  SliceInlet(std::span<const Slice> slices, std::size_t record_size, Unit& unit, DoubleBuffer halves = {});

  Records next() override { return advance(0); }
  /// Like `next`, for a kernel that prefetches from `upcoming` on as it goes, as many records as it is given. That is
  /// quicker than a burst of prefetches, which has to wait for the first lines to arrive.
  Records next_for_prefetcher() { return advance(upcoming_.count); }
  [[nodiscard]] const std::byte* upcoming() const { return upcoming_.data; }

 private:
  // These two prefetch a piece, except for its first `skipped` records.
  Records cut_piece(std::size_t skipped);
  Records advance(std::size_t skipped);

  std::span<const Slice> slices_;  // The slices that have not been begun.
  std::size_t record_size_;
  Unit& unit_;
  DoubleBuffer halves_;
  std::size_t piece_records_;
  Records rest_;  // What is left of the current slice.
  Records upcoming_;
};

/// Copies records. Throws `Cancelled` once the job has stopped.
Chain copy_of(const Slices& slices, const RecordType& type, std::size_t bytes, Unit& unit);

/// Collects a kernel's records in a chain.
class ChainOutlet final : private Outlet {
 public:
  /// With no `halves`, the kernel writes straight to the chain.
  ChainOutlet(const RecordType& type, std::size_t expected_bytes, Unit& unit, DoubleBuffer halves = {})
      : writer_(unit.memory(), type, expected_bytes), unit_(unit), halves_(type.stageable ? halves : DoubleBuffer{}) {}

  Outlet& outlet() { return halves_.half_bytes() != 0 ? static_cast<Outlet&>(*this) : writer_; }
  [[nodiscard]] std::size_t bytes() const { return writer_.bytes(); }
  /// Returns what has been written since the last call.
  Chain finish();

 private:
  bool flush_and_reserve(std::size_t bytes) override;
  void drain();

  ChainWriter writer_;
  Unit& unit_;
  DoubleBuffer halves_;
  std::byte* half_ = nullptr;
};

}  // namespace octad::detail
