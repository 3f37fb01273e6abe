#include "map/array_aggregator.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "map/tuning.hpp"

namespace octad::detail {

// A stable job drains after every unit, which an array would make slow.
ArrayAggregator::ArrayAggregator(const JobConfig& config, MapOutlet& outlet, Memory memory)
    : config_(config),
      outlet_(outlet),
      memory_(memory),
      keys_(config.shape.dense && !config.options.stable && config.options.grouping != Grouping::sort
                ? config.kernels.key_range()
                : 0) {
  const Tuning& sizes = config.tuning;
  const bool never_large =
      config.shape.adds || config.shape.record.size > DenseArray::max_delayed_bytes || config.strict();
  if (fits(never_large ? sizes.table_bytes
                       : std::min(sizes.table_bytes, tuning::direct_array_caches * sizes.skewed_table_bytes))) {
    totals_.values.reserve(memory, keys_ * config.shape.value_size);
    const std::span present = totals_.present.scratch<bool>(memory, keys_);
    std::ranges::fill(present, false);
    outlet.dense = {.values = totals_.values.data(), .present = present.data(), .size = keys_};
  } else {
    const std::size_t share = config.options.memory / tuning::held_memory_fraction / config.width;
    may_be_large_ = !never_large && fits(std::min(tuning::max_dense_bytes, share));
  }
}

void ArrayAggregator::expect(std::size_t pairs) {
  if (!may_be_large_ || bits_.size() != 0 || pairs < keys_ / tuning::array_keys_per_pair) return;
  totals_.values.reserve(memory_, keys_ * config_.shape.value_size);
  std::memset(totals_.values.data(), DenseArray::blank, keys_ * config_.shape.value_size);
  ring_.reserve(memory_, DenseArray::delayed_pairs * config_.shape.record.size);
  const std::span bits = bits_.scratch<std::uint64_t>(memory_, divide_up(keys_, 64));
  std::ranges::fill(bits, 0);
  outlet_.dense = {.values = totals_.values.data(), .present_bits = bits.data(), .ring = ring_.data(), .size = keys_};
}

void ArrayAggregator::drain(Leftovers& leftovers) {
  if (bits_.size() != 0) {
    bool* const present = totals_.present.scratch<bool>(memory_, round_up(keys_, 64)).data();
    for (std::size_t word = 0; word < divide_up(keys_, 64); ++word) {
      const std::uint64_t bits = bits_.as<std::uint64_t>()[word];
      for (std::size_t bit = 0; bit < 64; ++bit) present[64 * word + bit] = (bits >> bit & 1) != 0;
    }
  }
  if (totals_.values.size() != 0) leftovers.add(std::move(totals_));
}

}  // namespace octad::detail
