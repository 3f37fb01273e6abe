#pragma once

#include <array>
#include <cstddef>
#include <octad/detail/records.hpp>
#include <vector>

#include "spill/spill_partitions.hpp"

namespace octad::detail {

/// Reads a spill partition of one key from the disk to the reduce kernel, a piece at a time, so that only the key's
/// values have to fit in memory.
class HotKeyInlet final : public Inlet {
 public:
  /// Throws if the values do not fit.
  HotKeyInlet(const JobConfig& config, SpillPartitions& partitions, const SpillPartitions::Round& partition,
              Unit& unit);

  [[nodiscard]] Records first() const { return first_; }
  Records next() override;

 private:
  Records read_next();

  SpillPartitions& partitions_;
  SpillPartitions::Round round_;
  Unit& unit_;
  bool keeps_strings_;  // Whether the values point at strings, which must then be kept.
  std::size_t block_ = 0;
  std::size_t pieces_ = 0;
  std::vector<Buffer> kept_;  // The first of these holds the key.
  std::array<Buffer, 2> halves_;
  Records first_;
  bool begun_ = false;
};

}  // namespace octad::detail
