#include "job/wave.hpp"

#include <algorithm>
#include <utility>

#include "job/tuning.hpp"

namespace octad::detail {

void Wave::add(Block block) {
  const auto* const starts = block.starts.as<const Block::Start>();
  blocks_.push_back(std::move(block));
  for (std::size_t i = 0; i < starts_.size(); ++i) starts_[i] += starts[i];
}

void Wave::seal(bool last, Recorder& recorder, std::array<UnitId, 2> after) {
  last_ = last;
  std::ranges::stable_sort(blocks_, {}, &Block::sequence);
  if (!recorder.tracing()) return;
  std::vector<UnitId> producers(after.begin(), after.end());
  std::erase(producers, 0);
  for (const Block& block : blocks_) producers.push_back(block.producer);
  for (const std::vector<RunSlice>& slices : run_slices_) {
    for (const RunSlice& slice : slices) producers.push_back(slice.producer);
  }
  std::ranges::sort(producers);
  producers.erase(std::ranges::unique(producers).begin(), producers.end());
  producers_ = recorder.join(std::move(producers));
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
  const std::lock_guard lock(mutex_);
  finished_records_[bucket] += records;
  while (first_unfinished_ != buckets() && finished_records_[first_unfinished_] == count(first_unfinished_))
    ++first_unfinished_;
  if (first_unfinished_ - first_unreleased_ < divide_up(buckets(), tuning::wave_release_steps)) return;
  first_unreleased_ = first_unfinished_;
  for (Block& block : blocks_)
    block.page.release_before(block.data + block.starts.as<const Block::Start>()[first_unreleased_].bytes);
}

}  // namespace octad::detail
