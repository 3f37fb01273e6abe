#include "job/wave.hpp"

#include <algorithm>
#include <iterator>
#include <mutex>
#include <utility>

#include "job/tuning.hpp"

namespace octad::detail {

void Wave::add(Block block) {
  const auto* const starts = block.starts.as<const Block::Start>();
  blocks_.push_back(std::move(block));
  for (std::size_t i = 0; i < starts_.size(); ++i) starts_[i] += starts[i];
}

void Wave::add(Wave&& other) {
  std::ranges::move(other.blocks_, std::back_inserter(blocks_));
  for (std::size_t i = 0; i < starts_.size(); ++i) starts_[i] += other.starts_[i];
  for (std::size_t i = 0; i < run_slices_.size(); ++i)
    std::ranges::move(other.run_slices_[i], std::back_inserter(run_slices_[i]));
}

void Wave::seal(bool last, Recorder& recorder, std::array<Milestone, 2> after) {
  last_ = last;
  std::ranges::stable_sort(blocks_, {}, &Block::sequence);
  Milestones producers;
  for (const Milestone& earlier : after) producers.add(earlier);
  for (const Block& block : blocks_) producers.add(block.producer);
  for (const std::vector<RunSlice>& slices : run_slices_) {
    for (const RunSlice& slice : slices) producers.add(slice.producer);
  }
  producers_ = recorder.join(producers.all());
}

void Wave::add_slices_to(BucketSlices& found, std::size_t bucket, std::size_t first, std::size_t count) const {
  found.records.reserve(found.records.size() + std::min(count, blocks_.size()));
  for (auto block = blocks_.begin(); block != blocks_.end() && count != 0; ++block) {
    const Block::Start* const start = block->starts.as<const Block::Start>() + bucket;
    const std::size_t stored = start[1].count - start[0].count;
    const std::size_t skipped = std::min(first, stored);
    const std::size_t taken = std::min(count, stored - skipped);
    first -= skipped;
    count -= taken;
    if (taken == 0) continue;
    const std::size_t size = (block->narrow ? shape_.narrow : shape_.record).size;
    const std::size_t strings = taken == stored ? start[1].bytes - start[0].bytes - stored * size : 0;
    Slices& slices = block->narrow ? found.narrow : found.records;
    slices.push_back({{block->data + start[0].bytes + skipped * size, taken}, strings});
  }
}

void Wave::finish(std::size_t bucket, std::size_t records) {
  std::unique_lock lock(lock_);
  finished_records_[bucket] += records;
  while (first_unfinished_ != buckets() && finished_records_[first_unfinished_] == count(first_unfinished_))
    ++first_unfinished_;
  const std::size_t step = divide_up(buckets(), tuning::wave_release_steps);
  while (!releasing_ && first_unfinished_ - first_unreleased_ >= step) {
    const std::size_t first_kept = first_unreleased_ = first_unfinished_;
    releasing_ = true;
    lock.unlock();
    for (Block& block : blocks_)
      block.page.release_before(block.data + block.starts.as<const Block::Start>()[first_kept].bytes);
    lock.lock();
    releasing_ = false;
  }
}

}  // namespace octad::detail
