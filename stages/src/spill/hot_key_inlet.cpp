#include "spill/hot_key_inlet.hpp"

#include <octad/error.hpp>
#include <string>
#include <utility>

#include "scheduler/checkpoint.hpp"

namespace octad::detail {

HotKeyInlet::HotKeyInlet(const JobConfig& config, SpillPartitions& partitions, const SpillPartitions::Round& partition,
                         Unit& unit)
    : partitions_(partitions), round_(partition), unit_(unit), keeps_strings_(config.shape.value_has_strings) {
  const std::size_t needed = partition.count * config.shape.value_size + (keeps_strings_ ? partition.bytes : 0);
  if (needed > config.options.memory / 4 * 3) {
    throw Error("the " + std::to_string(partition.count) +
                " values of one key do not fit in memory for one call of reduce: they take " + std::to_string(needed) +
                " bytes of the " + std::to_string(config.options.memory) +
                " allowed; allow more memory, or give the job a combine");
  }
  first_ = read_next();
  // The halves never move, so even a `<` that lets other keys into the partition leaves no pointer dangling.
  if (keeps_strings_) return;
  for (Buffer& half : halves_) half.reserve(unit.memory(), partitions.largest_block());
}

Records HotKeyInlet::next() { return std::exchange(begun_, true) ? read_next() : first_; }

Records HotKeyInlet::read_next() {
  Buffer& half = halves_[pieces_ % halves_.size()];
  Buffer strings;
  Records records;
  while (records.count == 0) {
    checkpoint();
    if (block_ == partitions_.blocks()) return {};
    records = partitions_.read(block_++, round_, half, unit_, keeps_strings_ ? &strings : nullptr);
  }
  if (pieces_++ == 0 || keeps_strings_) kept_.push_back(std::move(keeps_strings_ ? strings : half));
  return records;
}

}  // namespace octad::detail
