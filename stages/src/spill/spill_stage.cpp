#include "spill/spill_stage.hpp"

#include <algorithm>
#include <octad/error.hpp>
#include <utility>

#include "algorithms/sampling.hpp"
#include "job/tuning.hpp"
#include "records/transfer.hpp"
#include "scheduler/tuning.hpp"
#include "spill/hot_key_inlet.hpp"

namespace octad::detail {
namespace {

// A sample of this many records either separates two keys or gives one key a partition of its own.
constexpr std::size_t min_sample = 4;

}  // namespace

SpillStage::SpillStage(Job& job, const JobConfig& config, Workspaces& workspaces, const TempFolder& folder,
                       MakeGrouper make_grouper, Reducer& reducer, Collector& collector)
    : Stage(UnitKind::partition),
      job_(job),
      config_(config),
      workspaces_(workspaces),
      folder_(folder),
      make_grouper_(std::move(make_grouper)),
      reducer_(reducer),
      collector_(collector) {}

void SpillStage::start(std::unique_ptr<SpillPartitions> partitions, Unit& unit) {
  partitions->seal(unit);
  total_bytes_ = partitions->bytes();
  splits_.push_back({std::move(partitions)});
  take_next_round(unit);
}

void SpillStage::execute(std::uint32_t ticket, Unit& unit) { steps_.redeem(ticket)(unit); }

void SpillStage::then(Step step) { job_.when_idle(*this, steps_.issue(std::move(step))); }

// A job's own partitions must be the same in every round. For any other job this is 0: each round chooses its buckets,
// and the collector shares those out among the result's partitions.
std::size_t SpillStage::own_partitions() const {
  if (!config_.shape.partitions) return 0;
  return config_.options.partitions != 0 ? config_.options.partitions : config_.width * tuning::units_per_worker;
}

void SpillStage::begin_round() {
  collector_.begin_round(static_cast<double>(round().bytes) / static_cast<double>(total_bytes_), own_partitions());
}

void SpillStage::take_next_round(Unit& unit) {
  grouper_.reset();
  workspaces_.clear();
  for (; !splits_.empty(); splits_.pop_back()) {
    splits_.back().round = partitions().round_after(round());
    if (round().count != 0) break;
  }
  if (splits_.empty()) return;
  partitions().free_before(round());
  if (round().bytes <= config_.tuning.group_bytes || round().count < min_sample) return group(unit, false);
  if (!partitions().holds_one_key(round())) return sample(unit);
  config_.shape.combines ? group(unit, true) : finish_one_key(unit);
}

void SpillStage::group(Unit& unit, bool one_key) {
  begin_round();
  grouper_ = make_grouper_({.partitions = own_partitions(), .least_held = PartitionStage::hold_all});
  const auto accept = [this, one_key](Chain records, std::size_t place, Unit& reader) {
    UnpartitionedBlock block{one_key ? fold(records, reader) : std::move(records), {place}, reader.milestone()};
    grouper_->partition().accept(block, 0, reader);
  };
  read_round(config_.tuning.block_bytes, accept, unit);
  then([this](Unit& closer) {
    grouper_->partition().close(closer.milestone(), closer);
    then([this](Unit& next) {
      grouped_records_ += round().count;
      if (grouper_->grouping({}) == Grouping::sort) sorted_records_ += round().count;
      take_next_round(next);
    });
  });
}

Chain SpillStage::fold(const Chain& records, Unit& unit) const {
  const Slices slices = records.slices();
  SliceInlet in(slices, config_.shape.record.size, unit);
  SliceInlet none({}, config_.shape.record.size, unit);
  ChainWriter out(unit.memory(), config_.shape.record);
  config_.kernels.merge(in, none, out);
  return out.take();
}

void SpillStage::finish_one_key(Unit& unit) {
  begin_round();
  if (config_.shape.reduces) {
    HotKeyInlet in(config_, partitions(), round(), unit);
    reducer_.reduce(in, round().count, 0, collector_.place_of(in.first(), 0, 0), unit);
  } else {
    const auto pass_on = [this](const Chain& records, std::size_t place, Unit& reader) {
      reducer_.reduce(records.slices(), records.bytes, 0, place, reader);
    };
    read_round(config_.tuning.block_bytes, pass_on, unit);
  }
  then([this](Unit& next) { take_next_round(next); });
}

// A partition is always split by ranges, since no hash would tell a partition of one key from an unlucky one.
void SpillStage::sample(Unit& unit) {
  if (round().count == splits_.back().count) throw Error("the keys' < is not a strict order");
  const auto [first, last, total, bytes] = round();
  const std::size_t room = config_.tuning.group_bytes;
  const std::size_t count =
      std::min(divide_up(bytes, std::max<std::size_t>(room / 4, 1)), SpillPartitions::most(config_, total, bytes));
  const std::size_t wanted = std::min(count * tuning::spill_oversampling, room / 2 / divide_up(bytes, total));
  const auto drawn_from = [size = std::clamp(wanted, min_sample, total), all = total](std::size_t seen) {
    return static_cast<std::size_t>(__uint128_t{seen} * size / all);
  };
  records_seen_ = 0;
  const auto draw = [this, drawn_from](Chain records, std::size_t /*place*/, Unit& reader) {
    const SortedRun piece(std::move(records), config_.shape.record.size, {});
    const std::size_t before = records_seen_.fetch_add(piece.count());
    const std::size_t draws = drawn_from(before + piece.count()) - drawn_from(before);
    ChainWriter drawn(reader.memory(), config_.shape.record, draws * (piece.bytes() / piece.count()));
    for (std::size_t i = 0; i < draws; ++i) drawn.write({piece[sample_position(piece.count(), draws, i)], 1});
    const std::lock_guard lock(sample_mutex_);
    sample_.append(drawn.take());
  };
  read_round(config_.tuning.block_bytes, draw, unit);
  then([this, count](Unit& next) { split(count, next); });
}

void SpillStage::split(std::size_t count, Unit& unit) {
  smaller_ = std::make_unique<SpillPartitions>(config_, workspaces_, folder_, count, sample_.slices(), unit.memory());
  sample_ = {};
  const auto add = [this](Chain records, std::size_t place, Unit& reader) {
    smaller_->add(std::move(records), {place}, reader);
  };
  read_round(config_.tuning.spill_block_bytes / 2, add, unit);
  then([this](Unit& next) {
    smaller_->seal(next);
    const std::size_t split_records = round().count;
    if (partitions().round_after(round()).count == 0) splits_.pop_back();  // This frees its file early.
    splits_.push_back({std::move(smaller_), split_records});
    take_next_round(next);
  });
}

// Reading.

void SpillStage::read_round(std::size_t piece_bytes, Consumer consumer, Unit& unit) {
  piece_bytes_ = piece_bytes;
  consumer_ = std::move(consumer);
  // If the blocks hold equal shares, each piece is three quarters full, so few units have to leave blocks to others.
  const std::size_t pieces = std::max<std::size_t>(divide_up(round().bytes, piece_bytes / 4 * 3), config_.width);
  read_later(0, partitions().blocks(), pieces, unit);
}

void SpillStage::read_later(std::size_t first, std::size_t last, std::size_t parts, Unit& unit) {
  const std::size_t blocks = last - first;
  parts = std::min(parts, blocks);
  for (std::size_t part = 0; part < parts; ++part) {
    const auto read = [this, from = first + share_start(blocks, parts, part),
                       to = first + share_start(blocks, parts, part + 1)](Unit& reader) {
      read_blocks(from, to, reader);
    };
    unit.push(*this, steps_.issue(read), Level::partition);
  }
}

// Reads one piece, and leaves the rest to other units.
void SpillStage::read_blocks(std::size_t first, std::size_t last, Unit& unit) {
  // The chain is given no expected size, since the blocks may hold next to nothing of the round, and pieces are kept.
  ChainWriter piece(unit.memory(), config_.shape.record);
  std::size_t block = first;
  {
    Buffer staging;
    while (block < last && piece.bytes() < piece_bytes_ - piece_bytes_ / 8 && !job_.stopped()) {
      piece.write(partitions().read(block++, round(), staging, unit));
    }
  }
  if (job_.stopped()) return;
  read_later(block, last, 2, unit);
  if (piece.bytes() != 0) consumer_(piece.take(), first, unit);
}

}  // namespace octad::detail
