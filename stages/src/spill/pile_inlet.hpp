#pragma once

#include <array>
#include <cstddef>
#include <octad/detail/rows.hpp>
#include <vector>

#include "spill/piles.hpp"

namespace octad::detail {

/// Streams a pile of one key from the disk to the reduce kernel, so that only its values have to fit in memory.
class PileInlet final : public Inlet {
 public:
  /// Throws if they do not.
  PileInlet(const JobContext& context, Piles& piles, const Piles::Batch& pile, Unit& unit);

  [[nodiscard]] Rows first() const { return first_; }
  Rows next() override;

 private:
  Rows read_next();

  Piles& piles_;
  Piles::Batch pile_;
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
