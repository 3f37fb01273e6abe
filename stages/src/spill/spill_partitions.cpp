#include "spill/spill_partitions.hpp"

#include <algorithm>
#include <octad/error.hpp>
#include <utility>

namespace octad::detail {
namespace {

/// What `rows` take beside their packed bytes, which they point into.
std::size_t unpacked_bytes(const RowType& record, std::size_t rows) {
  return record.unpack != nullptr ? rows * record.size : 0;
}

}  // namespace

SpillPartitions::SpillPartitions(JobContext& context, std::size_t count, const Slices& sample, Unit& unit)
    : context_(context),
      classifier_(std::make_unique<Classifier>(context, count, sample, unit)),
      section_piles_(std::max(divide_up(classifier_->buckets(), tuning::max_pile_files), tuning::min_section_piles)),
      starts_(classifier_->buckets() + 1) {
  for (std::size_t pile = 0; pile < classifier_->buckets(); ++pile)
    one_key_.push_back(classifier_->holds_one_key(pile));
}

// A record is kept in memory for the start of each range, so long records allow fewer.
std::size_t SpillPartitions::most(const JobContext& context, std::size_t rows, std::size_t bytes) {
  const std::size_t block = context.tuning.spill_block_bytes;
  const std::size_t for_reads =
      std::clamp(block / tuning::min_pile_slice_bytes, tuning::min_piles, tuning::max_buckets);
  return std::clamp<std::size_t>(block / divide_up(bytes, rows), tuning::min_range_piles, for_reads);
}

// Small chains are gathered, so that a pile's slices are long enough to read.
void SpillPartitions::add(Chain records, const Sequence& sequence, Unit& unit) {
  if (!context_.options.stable) {
    const std::lock_guard lock(mutex_);
    if (gathered_.gather(records, context_.tuning.spill_block_bytes)) return;
  }
  write(std::move(records), sequence, unit);
}

void SpillPartitions::write(Chain records, const Sequence& sequence, Unit& unit) {
  if (records.rows == 0) return;
  DistinctSketch unused;
  const Block block = sort_by_bucket(std::exchange(records, {}), *classifier_, unused, context_, unit);
  const std::span starts(block.starts.as<const Block::Start>(), starts_.size());
  std::vector<Start> index(starts.size());
  Buffer storage;
  const std::span page = pack(block, index, storage, unit);

  std::unique_lock lock(mutex_);
  const Written written = blocks_.emplace_back(reserve(index, sequence, unit));
  largest_block_ = std::max(largest_block_, unpacked_bytes(context_.shape.record, starts.back().rows) + page.size());
  for (std::size_t pile = 0; pile < starts.size(); ++pile) starts_[pile] += starts[pile];
  lock.unlock();

  const Unit::Transfer timed(unit);
  for (std::size_t turn = 0; turn < sections(); ++turn) {
    const std::size_t section = (turn + unit.slot()) % sections();
    const std::size_t begin = index[section_start(section)].bytes;
    const std::size_t end = index[section_start(section + 1)].bytes;
    file_of(written, section).write(written.origins[section] + begin, page.subspan(begin, end - begin));
  }
  const std::span index_bytes = std::as_bytes(std::span(index));
  file_of(written, sections() - 1).write(written.index_offset, index_bytes);
  context_.spilled_bytes += index_bytes.size() + page.size();
  unit.moves(2 * starts.back().bytes + page.size());
}

std::span<const std::byte> SpillPartitions::pack(const Block& block, std::span<Start> index, Buffer& storage,
                                                 Unit& unit) const {
  const RowType& record = context_.shape.record;
  const std::span starts(block.starts.as<const Block::Start>(), index.size());
  if (starts.back().bytes > UINT32_MAX) throw Error("a record is too large to be spilled");
  if (record.pack != nullptr) storage.reserve(unit.memory(), starts.back().bytes);
  for (std::size_t pile = 0, end = 0; pile + 1 < starts.size(); ++pile) {
    const Rows rows{block.data + starts[pile].bytes, starts[pile + 1].rows - starts[pile].rows};
    char* const packed = storage.as<char>();
    end = record.pack != nullptr ? static_cast<std::size_t>(record.pack(rows, packed + end) - packed)
                                 : starts[pile + 1].bytes;
    index[pile + 1] = {static_cast<std::uint32_t>(starts[pile + 1].rows), static_cast<std::uint32_t>(end)};
  }
  return {record.pack != nullptr ? storage.data() : block.data, index.back().bytes};
}

// The system lets one thread at a time write to a file, so where there are few sections, workers have their own.
SpillPartitions::Written SpillPartitions::reserve(std::span<const Start> index, const Sequence& sequence,
                                                  const Unit& unit) {
  const std::size_t stripes = blocks_.size() < tuning::unstriped_blocks ? 1 : tuning::max_stripes / sections();
  Written block{sequence, unit.slot() % std::max<std::size_t>(stripes, 1) * sections()};
  const auto claim = [&](std::size_t section, std::size_t bytes) {
    const std::size_t file = block.first_file + section;
    if (!files_[file]) files_[file] = std::make_unique<TempFile>(context_);
    return std::exchange(file_ends_[file], file_ends_[file] + bytes);
  };
  for (std::size_t section = 0; section < sections(); ++section) {
    const std::size_t begin = index[section_start(section)].bytes;
    block.origins[section] = claim(section, index[section_start(section + 1)].bytes - begin) - begin;
  }
  block.index_offset = claim(sections() - 1, index.size_bytes());
  std::copy_n(index.begin(), std::min(index.size(), block.starts.size()), block.starts.begin());
  return block;
}

void SpillPartitions::seal(Unit& unit) {
  write(std::exchange(gathered_, {}), {}, unit);
  classifier_.reset();
  if (context_.options.stable) std::ranges::sort(blocks_, {}, &Written::sequence);
}

SpillPartitions::Batch SpillPartitions::batch_after(const Batch& before) const {
  std::size_t first = before.last;
  while (first < count() && starts_[first + 1].rows == starts_[first].rows) ++first;
  const std::size_t end = section_start(first / section_piles_ + 1);
  std::size_t last = std::min(first + 1, end);
  while (last < end && starts_[last + 1].bytes - starts_[first].bytes <= context_.tuning.group_bytes) ++last;
  return {first, last, starts_[last].rows - starts_[first].rows, starts_[last].bytes - starts_[first].bytes};
}

void SpillPartitions::free_before(const Batch& batch) {
  for (std::size_t file = 0; file < files_.size(); ++file) {
    if (file % sections() < batch.first / section_piles_) files_[file].reset();
  }
}

SpillPartitions::Start SpillPartitions::start_in(Written& block, std::size_t pile) const {
  if (pile < block.first_start || pile - block.first_start >= block.starts.size()) {
    const std::span starts = std::span(block.starts).first(std::min(block.starts.size(), starts_.size() - pile));
    file_of(block, sections() - 1).read(block.index_offset + pile * sizeof(Start), std::as_writable_bytes(starts));
    block.first_start = pile;
  }
  return block.starts[pile - block.first_start];
}

Rows SpillPartitions::read(std::size_t block, const Batch& batch, Buffer& staging, Unit& unit, Buffer* strings) {
  const Unit::Transfer timed(unit);
  const RowType& record = context_.shape.record;
  Written& written = blocks_[block];
  const Start begin = start_in(written, batch.first);
  const Start end = start_in(written, batch.last);
  const std::size_t rows = end.rows - begin.rows;
  if (rows == 0) return {};
  const std::size_t size = end.bytes - begin.bytes;
  const std::span room =
      staging.scratch<std::byte>(unit.memory(), unpacked_bytes(record, rows) + (strings != nullptr ? 0 : size));
  const std::span bytes = strings != nullptr ? strings->scratch<std::byte>(unit.memory(), size) : room.last(size);
  const std::size_t section = batch.first / section_piles_;
  file_of(written, section).read(written.origins[section] + begin.bytes, bytes);
  constexpr std::size_t stride = tuning::pile_read_ahead_bytes;
  const std::size_t next = batch.last / section_piles_;
  if (batch.last < count() && (begin.bytes == 0 || next != section || begin.bytes / stride != end.bytes / stride))
    file_of(written, next).read_ahead(written.origins[next] + end.bytes, size + 2 * stride);
  unit.moves(size);
  if (record.unpack != nullptr) record.unpack(reinterpret_cast<const char*>(bytes.data()), staging.data(), rows);
  return {staging.data(), rows};
}

}  // namespace octad::detail
