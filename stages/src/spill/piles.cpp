#include "spill/piles.hpp"

#include <algorithm>
#include <utility>

namespace octad::detail {

Piles::Piles(JobContext& context, std::size_t count, const Slices& sample, Unit& unit)
    : context_(context),
      classifier_(std::make_unique<Classifier>(context, count, sample, unit)),
      starts_(classifier_->buckets() + 1) {
  for (std::size_t pile = 0; pile < classifier_->buckets(); ++pile)
    one_key_.push_back(classifier_->holds_one_key(pile));
}

// A record is kept in memory for the start of each range, so long records allow fewer.
std::size_t Piles::most(const JobContext& context, std::size_t rows, std::size_t bytes) {
  const std::size_t block = context.tuning.spill_block_bytes;
  const std::size_t for_reads =
      std::clamp(block / tuning::min_pile_slice_bytes, tuning::min_piles, tuning::max_buckets);
  return std::clamp<std::size_t>(block / divide_up(bytes, rows), tuning::min_range_piles, for_reads);
}

// Small chains are gathered, so that a pile's slices are long enough to read. Short of a whole block, they still fit
// one once the piles are aligned.
void Piles::add(Chain records, const Sequence& sequence, Unit& unit) {
  if (!context_.options.stable) {
    const std::size_t block = context_.tuning.spill_block_bytes;
    const std::lock_guard lock(mutex_);
    if (gathered_.bytes + records.bytes <= block - block / 32) return gathered_.append(std::move(records));
    if (gathered_.bytes > records.bytes) std::swap(gathered_, records);
  }
  write(std::move(records), sequence, unit);
}

void Piles::write(Chain records, const Sequence& sequence, Unit& unit) {
  if (records.rows == 0) return;
  DistinctSketch unused;
  const Block block = sort_by_bucket(std::exchange(records, {}), *classifier_, unused, context_, unit);
  const std::span starts(block.starts.as<const Block::Start>(), starts_.size());
  const std::span<const std::byte> page(block.page.data(), starts.back().bytes);

  std::unique_lock lock(mutex_);
  Stripe& stripe = stripe_for(unit);
  const std::uint64_t offset = std::exchange(stripe.bytes, stripe.bytes + starts.size_bytes() + page.size());
  blocks_.push_back({sequence, &stripe.file, offset, reinterpret_cast<std::uintptr_t>(page.data())});
  largest_block_ = std::max(largest_block_, page.size());
  for (std::size_t pile = 0; pile < starts.size(); ++pile) starts_[pile] += starts[pile];
  lock.unlock();

  const Unit::Transfer timed(unit);
  stripe.file.write(offset, std::as_bytes(starts));
  stripe.file.write(offset + starts.size_bytes(), page);
  context_.spilled_bytes += starts.size_bytes() + page.size();
  unit.moves(3 * page.size());
}

// The system lets one thread at a time write to a file.
Piles::Stripe& Piles::stripe_for(const Unit& unit) {
  auto& stripe = stripes_[blocks_.size() < tuning::unstriped_blocks ? 0 : unit.slot() % stripes_.size()];
  return stripe ? *stripe : stripe.emplace(context_);
}

void Piles::seal(Unit& unit) {
  write(std::exchange(gathered_, {}), {}, unit);
  classifier_.reset();
  if (context_.options.stable) std::ranges::sort(blocks_, {}, &Written::sequence);
}

Piles::Batch Piles::batch_after(const Batch& before) const {
  const std::size_t piles = one_key_.size();
  std::size_t first = before.last;
  while (first < piles && starts_[first + 1].rows == starts_[first].rows) ++first;
  std::size_t last = std::min(first + 1, piles);
  while (last < piles && starts_[last + 1].bytes - starts_[first].bytes <= context_.tuning.group_bytes) ++last;
  return {first, last, starts_[last].rows - starts_[first].rows, starts_[last].bytes - starts_[first].bytes};
}

Slices Piles::read(std::size_t block, const Batch& batch, const Batch& next, Staging& staging, Unit& unit) const {
  const Unit::Transfer timed(unit);
  const Written& written = blocks_[block];
  const std::span starts = staging.starts.scratch<Block::Start>(unit.memory(), next.last - batch.first + 1);
  written.file->read(written.offset + batch.first * sizeof(Block::Start), std::as_writable_bytes(starts));
  const std::size_t piles = batch.last - batch.first;
  const std::size_t begin = starts.front().bytes;
  const std::size_t end = starts[piles].bytes;
  const std::uint64_t page = written.offset + starts_.size() * sizeof(Block::Start);
  const std::span bytes = staging.records.scratch<std::byte>(unit.memory(), end - begin);
  written.file->read(page + begin, bytes);
  written.file->read_ahead(page + end, starts.back().bytes - end);
  unit.moves(bytes.size());

  const auto relocate = context_.shape.record.relocate;
  const std::uintptr_t distance = reinterpret_cast<std::uintptr_t>(bytes.data()) - (written.address + begin);
  Slices slices;
  for (std::size_t pile = 0; pile < piles; ++pile) {
    const std::size_t rows = starts[pile + 1].rows - starts[pile].rows;
    if (rows == 0) continue;
    std::byte* const data = bytes.data() + (starts[pile].bytes - begin);
    if (relocate != nullptr) relocate(data, rows, distance);
    slices.push_back({{data, rows}});
  }
  return slices;
}

}  // namespace octad::detail
