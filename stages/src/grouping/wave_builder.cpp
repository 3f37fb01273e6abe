#include "grouping/wave_builder.hpp"

#include <mutex>
#include <utility>

#include "grouping/tuning.hpp"

namespace octad::detail {

void WaveBuilder::add(Block block, const Unit& unit) {
  const bool is_early = bytes() < tuning::fully_sampled_blocks * config_.tuning.block_bytes;
  const bool is_large = block.starts.as<const Block::Start>()[layout_.buckets()].bytes > config_.tuning.block_bytes / 2;
  if (is_large && (is_early || ++blocks_ % divide_up(config_.width, 2) == 0)) add_to_sample(block);
  const Block::Start total = block.starts.as<const Block::Start>()[layout_.buckets()];
  Part& part = parts_[unit.slot()];
  const SpinGuard guard(part.lock);
  wave_of(part).add(std::move(block));
  count_ += total.count;
  bytes_ += total.bytes;
}

void WaveBuilder::add(std::vector<RunSlice> slices, const Unit& unit) {
  Part& part = parts_[unit.slot()];
  const SpinGuard guard(part.lock);
  for (RunSlice& slice : slices) wave_of(part).add(std::move(slice));
}

Wave& WaveBuilder::wave_of(Part& part) {
  if (!part.wave) part.wave = std::make_unique<Wave>(layout_, config_.shape);
  return *part.wave;
}

// Of two blocks that come at once, one may be lost to the sample, which does no harm.
void WaveBuilder::add_to_sample(const Block& block) {
  const auto* const starts = block.starts.as<const Block::Start>();
  auto sum = std::make_shared<Starts>(starts, starts + layout_.buckets() + 1);
  if (const std::shared_ptr<const Starts> earlier = sample()) {
    for (std::size_t i = 0; i < sum->size(); ++i) (*sum)[i] += (*earlier)[i];
  }
  set_sample(std::move(sum));
}

std::shared_ptr<const WaveBuilder::Starts> WaveBuilder::sample() const {
  const std::lock_guard lock(sample_lock_);
  return sample_;
}

void WaveBuilder::set_sample(std::shared_ptr<const Starts> starts) {
  const std::lock_guard lock(sample_lock_);
  sample_.swap(starts);
}

std::unique_ptr<Wave> WaveBuilder::cut() {
  std::unique_ptr<Wave> all;
  for (Part& part : parts_) {
    std::unique_ptr<Wave> wave;
    {
      const SpinGuard guard(part.lock);
      wave.swap(part.wave);
    }
    if (!wave) continue;
    count_ -= wave->count();
    bytes_ -= wave->bytes();
    all ? all->add(std::move(*wave)) : all.swap(wave);
  }
  set_sample(nullptr);
  return all ? std::move(all) : std::make_unique<Wave>(layout_, config_.shape);
}

}  // namespace octad::detail
