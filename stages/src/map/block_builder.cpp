#include "map/block_builder.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "job/tuning.hpp"

namespace octad::detail {

void BlockBuilder::write_in_batches(Records records, std::size_t more_bytes) {
  const std::size_t record_size = config_.shape.record.size;
  const std::size_t step = divide_up(tuning::batch_bytes, record_size);
  for (std::size_t first = 0; first < records.count; first += step) {
    const std::size_t left = records.count - first;
    write({records.data + first * record_size, std::min(step, left)}, left * record_size + more_bytes);
  }
}

void BlockBuilder::write(Records records, std::size_t bytes_to_follow) {
  unit_->moves(records.count * config_.shape.record.size);
  {
    std::optional<Unit::Transfer> timed;
    if (config_.strict()) timed.emplace(*unit_);
    next_.accept_batch(records, bytes_to_follow, block_, *unit_);
  }
  // A block is shipped a little short, so that it still fits one page once its buckets have been aligned.
  if (block_.bytes() >= config_.tuning.block_bytes - config_.tuning.block_bytes / 16)
    ship(block_.take(), bytes_to_follow);
}

void BlockBuilder::ship(Chain block, std::size_t bytes_to_follow) {
  if (block.count == 0) return;
  ++sequence.back();
  next_.accept(std::move(block), sequence, bytes_to_follow, *unit_);
  // This is the back-pressure: a mapper that is ahead does its consumers' work instead of waiting for them.
  Job& job = unit_->job();
  while (next_.backed_up() && !job.stopped() && job.run_unit(*unit_, Level::partition)) {
  }
}

}  // namespace octad::detail
