#include "spill/hot_key_inlet.hpp"

#include <octad/error.hpp>
#include <string>
#include <utility>

#include "scheduler/checkpoint.hpp"

namespace octad::detail {

HotKeyInlet::HotKeyInlet(const JobContext& context, SpillPartitions& piles, const SpillPartitions::Batch& pile,
                         Unit& unit)
    : piles_(piles), pile_(pile), unit_(unit), keeps_strings_(context.shape.value_has_strings) {
  const std::size_t needed = pile.rows * context.shape.value_size + (keeps_strings_ ? pile.bytes : 0);
  if (needed > context.options.memory / 4 * 3) {
    throw Error("the " + std::to_string(pile.rows) +
                " values of one key do not fit in memory for one call of reduce: they take " + std::to_string(needed) +
                " bytes of the " + std::to_string(context.options.memory) +
                " allowed; allow more memory, or give the job a combine");
  }
  first_ = read_next();
  // The halves never move, so even a `<` that lets other keys into the pile leaves no pointer dangling.
  if (keeps_strings_) return;
  for (Buffer& half : halves_) half.reserve(unit.memory(), piles.largest_block());
}

Rows HotKeyInlet::next() { return std::exchange(begun_, true) ? read_next() : first_; }

Rows HotKeyInlet::read_next() {
  Buffer& half = halves_[pieces_ % halves_.size()];
  Buffer strings;
  Rows rows;
  while (rows.count == 0) {
    checkpoint();
    if (block_ == piles_.blocks()) return {};
    rows = piles_.read(block_++, pile_, half, unit_, keeps_strings_ ? &strings : nullptr);
  }
  if (pieces_++ == 0 || keeps_strings_) kept_.push_back(std::move(keeps_strings_ ? strings : half));
  return rows;
}

}  // namespace octad::detail
