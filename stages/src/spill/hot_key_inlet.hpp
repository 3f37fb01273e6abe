#pragma once

#include <array>
#include <cstddef>
#include <octad/detail/rows.hpp>
#include <vector>

#include "spill/spill_partitions.hpp"

namespace octad::detail {

/// Streams a pile of one key from the disk to the reduce kernel, so that only its values have to fit in memory.
class HotKeyInlet final : public Inlet {
 public:
  /// Throws if they do not.
  HotKeyInlet(const JobContext& context, SpillPartitions& piles, const SpillPartitions::Batch& pile, Unit& unit);

  [[nodiscard]] Rows first() const { return first_; }
  Rows next() override;

 private:
  Rows read_next();

  SpillPartitions& piles_;
  SpillPartitions::Batch pile_;
  Unit& unit_;
  bool keeps_strings_;  // The values point at them.
  std::size_t block_ = 0;
  std::size_t pieces_ = 0;
  std::vector<Buffer> kept_;  // The first has the key.
  std::array<Buffer, 2> halves_;
  Rows first_;
  bool begun_ = false;
};

}  // namespace octad::detail
