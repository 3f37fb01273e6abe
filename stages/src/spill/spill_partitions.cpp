#include "spill/spill_partitions.hpp"

#include <algorithm>
#include <octad/error.hpp>
#include <utility>

#include "job/counting_sort.hpp"
#include "job/tuning.hpp"
#include "spill/tuning.hpp"

namespace octad::detail {
namespace {

/// What `count` unpacked records take beside their packed bytes, which they point into.
std::size_t unpacked_bytes(const RecordType& type, std::size_t count) {
  return type.unpack != nullptr ? count * type.size : 0;
}

}  // namespace

SpillPartitions::SpillPartitions(const JobConfig& config, Workspaces& workspaces, const TempFolder& folder,
                                 std::size_t count, const Slices& sample, Memory memory)
    : config_(config),
      workspaces_(workspaces),
      folder_(folder),
      classifier_(std::make_unique<Classifier>(config, count, sample, memory)),
      section_partitions_(
          std::max(divide_up(classifier_->buckets(), tuning::max_spill_files), tuning::min_section_partitions)),
      starts_(classifier_->buckets() + 1) {
  for (std::size_t partition = 0; partition < classifier_->buckets(); ++partition)
    one_key_.push_back(classifier_->holds_one_key(partition));
}

// A record is kept in memory for the start of each range, so long records allow fewer.
std::size_t SpillPartitions::most(const JobConfig& config, std::size_t count, std::size_t bytes) {
  const std::size_t block = config.tuning.spill_block_bytes;
  const std::size_t for_reads =
      std::clamp(block / tuning::min_spill_slice_bytes, tuning::min_spill_partitions, tuning::max_buckets);
  return std::clamp<std::size_t>(block / divide_up(bytes, count), tuning::min_range_partitions, for_reads);
}

// Small chains are gathered, so that a partition's slices are long enough to read.
void SpillPartitions::add(Chain records, const Sequence& sequence, Unit& unit) {
  if (!config_.options.stable) {
    const std::lock_guard lock(mutex_);
    if (gathered_.gather(records, config_.tuning.spill_block_bytes)) return;
  }
  write(std::move(records), sequence, unit);
}

void SpillPartitions::write(Chain records, const Sequence& sequence, Unit& unit) {
  if (records.count == 0) return;
  DistinctSketch unused;
  const Block block =
      sort_by_bucket(std::exchange(records, {}).slices(), *classifier_, unused, config_, workspaces_.of(unit), unit);
  const std::span starts(block.starts.as<const Block::Start>(), starts_.size());
  std::vector<Start> index(starts.size());
  Buffer storage;
  const std::span page = pack(block, index, storage, unit);

  std::unique_lock lock(mutex_);
  const Written written = blocks_.emplace_back(reserve(index, sequence, unit));
  largest_block_ = std::max(largest_block_, unpacked_bytes(config_.shape.record, starts.back().count) + page.size());
  for (std::size_t partition = 0; partition < starts.size(); ++partition) starts_[partition] += starts[partition];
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
  unit.moves(2 * starts.back().bytes + page.size());
}

std::span<const std::byte> SpillPartitions::pack(const Block& block, std::span<Start> index, Buffer& storage,
                                                 Unit& unit) const {
  const RecordType& type = config_.shape.record;
  const std::span starts(block.starts.as<const Block::Start>(), index.size());
  if (starts.back().bytes > UINT32_MAX) throw Error("a record is too large to be spilled");
  if (type.pack != nullptr) storage.reserve(unit.memory(), starts.back().bytes);
  for (std::size_t partition = 0, end = 0; partition + 1 < starts.size(); ++partition) {
    const Records records{block.data + starts[partition].bytes, starts[partition + 1].count - starts[partition].count};
    char* const packed = storage.as<char>();
    end = type.pack != nullptr ? static_cast<std::size_t>(type.pack(records, packed + end) - packed)
                               : starts[partition + 1].bytes;
    index[partition + 1] = {static_cast<std::uint32_t>(starts[partition + 1].count), static_cast<std::uint32_t>(end)};
  }
  return {type.pack != nullptr ? storage.data() : block.data, index.back().bytes};
}

// The system lets one thread at a time write to a file, so where there are few sections, workers have their own.
SpillPartitions::Written SpillPartitions::reserve(std::span<const Start> index, const Sequence& sequence,
                                                  const Unit& unit) {
  const std::size_t stripes = blocks_.size() < tuning::unstriped_blocks ? 1 : tuning::max_stripes / sections();
  Written block{sequence, unit.slot() % std::max<std::size_t>(stripes, 1) * sections()};
  const auto claim = [&](std::size_t section, std::size_t bytes) {
    const std::size_t file = block.first_file + section;
    if (!files_[file]) files_[file] = std::make_unique<TempFile>(folder_);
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
  if (config_.options.stable) std::ranges::sort(blocks_, {}, &Written::sequence);
}

SpillPartitions::Round SpillPartitions::round_after(const Round& before) const {
  std::size_t first = before.last;
  while (first < count() && starts_[first + 1].count == starts_[first].count) ++first;
  const std::size_t end = section_start(first / section_partitions_ + 1);
  std::size_t last = std::min(first + 1, end);
  while (last < end && starts_[last + 1].bytes - starts_[first].bytes <= config_.tuning.group_bytes) ++last;
  return {first, last, starts_[last].count - starts_[first].count, starts_[last].bytes - starts_[first].bytes};
}

void SpillPartitions::free_before(const Round& round) {
  for (std::size_t file = 0; file < files_.size(); ++file) {
    if (file % sections() < round.first / section_partitions_) files_[file].reset();
  }
}

SpillPartitions::Start SpillPartitions::start_in(Written& block, std::size_t partition) const {
  if (partition < block.first_start || partition - block.first_start >= block.starts.size()) {
    const std::span starts = std::span(block.starts).first(std::min(block.starts.size(), starts_.size() - partition));
    file_of(block, sections() - 1).read(block.index_offset + partition * sizeof(Start), std::as_writable_bytes(starts));
    block.first_start = partition;
  }
  return block.starts[partition - block.first_start];
}

Records SpillPartitions::read(std::size_t block, const Round& round, Buffer& staging, Unit& unit, Buffer* strings) {
  const Unit::Transfer timed(unit);
  const RecordType& type = config_.shape.record;
  Written& written = blocks_[block];
  const Start begin = start_in(written, round.first);
  const Start end = start_in(written, round.last);
  const std::size_t count = end.count - begin.count;
  if (count == 0) return {};
  const std::size_t size = end.bytes - begin.bytes;
  const std::span room =
      staging.scratch<std::byte>(unit.memory(), unpacked_bytes(type, count) + (strings != nullptr ? 0 : size));
  const std::span bytes = strings != nullptr ? strings->scratch<std::byte>(unit.memory(), size) : room.last(size);
  const std::size_t section = round.first / section_partitions_;
  file_of(written, section).read(written.origins[section] + begin.bytes, bytes);
  constexpr std::size_t stride = tuning::spill_read_ahead_bytes;
  const std::size_t next = round.last / section_partitions_;
  if (round.last < this->count() && (begin.bytes == 0 || next != section || begin.bytes / stride != end.bytes / stride))
    file_of(written, next).read_ahead(written.origins[next] + end.bytes, size + 2 * stride);
  unit.moves(size);
  if (type.unpack != nullptr) type.unpack(reinterpret_cast<const char*>(bytes.data()), staging.data(), count);
  return {staging.data(), count};
}

}  // namespace octad::detail
