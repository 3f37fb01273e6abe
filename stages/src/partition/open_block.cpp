#include "partition/open_block.hpp"

#include <algorithm>
#include <utility>

#include "partition/tuning.hpp"

namespace octad::detail {

bool OpenBlock::has_rested(Records records) {
  resting_bytes_ -= std::min(resting_bytes_, records.count * config_.shape.record.size);
  return resting_bytes_ == 0;
}

void OpenBlock::open(Memory memory) {
  const std::size_t page_bytes = config_.tuning.block_bytes;
  if (forecast.starts.empty()) {
    resting_bytes_ = page_bytes;
    return;
  }
  const RecordType& record = config_.shape.narrow;
  const std::size_t step = record.copy != nullptr ? record.alignment : record.size;
  Buffer index;
  const std::span starts = index.scratch<Block::Start>(memory, forecast.starts.size());
  const std::size_t steps = page_bytes / step;
  const double steps_per_byte = static_cast<double>(steps) / static_cast<double>(forecast.starts.back().bytes);
  std::ranges::transform(forecast.starts, starts.begin(), [&](const Block::Start& start) {
    return Block::Start{0, static_cast<std::size_t>(static_cast<double>(start.bytes) * steps_per_byte) * step};
  });
  rooms_.resize(starts.size() - 1);
  block_ = std::make_unique<Block>(Buffer(memory, page_bytes), std::move(index));
  std::byte* const page = block_->page.data();
  for (std::size_t bucket = 0; bucket < rooms_.size(); ++bucket)
    rooms_[bucket] = {page + starts[bucket].bytes, page + starts[bucket + 1].bytes};
  excess_bytes_ = missed_bytes_ = 0;
}

void OpenBlock::add(Records records, const Classifier& classifier, ChainWriter& missed, Unit& unit) {
  const Unit::Charge timed(unit, Activity::partition);
  const std::size_t before = missed.bytes();
  excess_bytes_ += classifier.fill(records, rooms_, missed, forecast.keys);
  missed_bytes_ += missed.bytes() - before;
}

// Records that have no narrow form never fill the block, so it is also done once many have passed it by.
bool OpenBlock::is_done() const {
  const std::size_t page_bytes = config_.tuning.block_bytes;
  return excess_bytes_ >= page_bytes / tuning::excess_block_fraction ||
         missed_bytes_ >= tuning::max_missed_blocks * page_bytes;
}

bool OpenBlock::is_sparse() const {
  std::size_t unused = 0;
  for (const Room& room : rooms_) unused += room.size();
  return unused > config_.tuning.block_bytes / tuning::unused_block_fraction;
}

Records OpenBlock::records_of(std::size_t bucket) const {
  const std::byte* const first = block_->data + block_->starts.as<const Block::Start>()[bucket].bytes;
  return {first, static_cast<std::size_t>(rooms_[bucket].records - first) / config_.shape.narrow.size};
}

Block OpenBlock::seal(const Unit& unit) {
  auto* const starts = block_->starts.as<Block::Start>();
  for (std::size_t bucket = 0; bucket < rooms_.size(); ++bucket)
    starts[bucket + 1].count = starts[bucket].count + records_of(bucket).count;
  block_->narrow = config_.shape.narrows();
  block_->producer = unit.milestone();
  next_rest_ = 1;
  return std::move(*std::exchange(block_, nullptr));
}

void OpenBlock::give_up(ChainWriter& missed, Workspace& workspace) {
  for (std::size_t bucket = 0; bucket < rooms_.size(); ++bucket) {
    const Slice slice{records_of(bucket)};
    missed.write(config_.shape.narrows() ? workspace.widen({&slice, 1}) : slice.records);
  }
  block_.reset();
  resting_bytes_ = std::exchange(next_rest_, 2 * next_rest_) * config_.tuning.block_bytes;
}

}  // namespace octad::detail
