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

// A sample of this many either parts two keys or gives one a pile of its own.
constexpr std::size_t min_sample = 4;

}  // namespace

void SpillStage::start(std::unique_ptr<SpillPartitions> partitions, Unit& unit) {
  partitions->seal(unit);
  total_bytes_ = partitions->bytes();
  splits_.push_back({std::move(partitions)});
  // The collector deals the batches out to partitions, unless the job has its own.
  const std::size_t asked = context_.options.partitions;
  if (context_.shape.partitions) {
    context_.partitions = asked != 0 ? asked : context_.job.width() * tuning::units_per_worker;
  } else {
    context_.partitions = 0;
  }
  take_next_batch(unit);
}

void SpillStage::execute(std::uint32_t ticket, Unit& unit) { steps_.redeem(ticket)(unit); }

void SpillStage::then(Step step) { context_.job.when_idle(*this, steps_.issue(std::move(step))); }

void SpillStage::take_next_batch(Unit& unit) {
  context_.classifier = nullptr;
  grouper_.reset();
  context_.drop_workspaces();
  for (; !splits_.empty(); splits_.pop_back()) {
    splits_.back().batch = partitions().batch_after(batch());
    if (batch().count != 0) break;
  }
  if (splits_.empty()) return;
  partitions().free_before(batch());
  if (batch().bytes <= context_.tuning.group_bytes || batch().count < min_sample) return group(unit, false);
  if (!partitions().holds_one_key(batch())) return sample(unit);
  context_.shape.combines ? group(unit, true) : finish_one_key(unit);
}

void SpillStage::group(Unit& unit, bool one_key) {
  collector_.begin_batch(static_cast<double>(batch().bytes) / static_cast<double>(total_bytes_));
  grouper_ = std::make_unique<Grouper>(context_, collector_, PartitionStage::hold_all);
  const auto accept = [this, one_key](Chain records, std::size_t place, Unit& reader) {
    grouper_->partition.accept(one_key ? fold(records, reader) : std::move(records), {place}, 0, reader);
  };
  read_batch(context_.tuning.block_bytes, accept, unit);
  then([this](Unit& closer) {
    grouper_->partition.close(closer.id(), closer);
    then([this](Unit& next) {
      grouped_records_ += batch().count;
      if (grouper_->router.grouping(0) == Grouping::sort) sorted_records_ += batch().count;
      take_next_batch(next);
    });
  });
}

Chain SpillStage::fold(const Chain& records, Unit& unit) const {
  const Slices slices = records.slices();
  SliceInlet in(slices, context_.shape.record.size, unit);
  SliceInlet none({}, context_.shape.record.size, unit);
  ChainWriter out(unit.memory(), context_.shape.record);
  context_.kernels.merge(in, none, out);
  return out.take();
}

void SpillStage::finish_one_key(Unit& unit) {
  collector_.begin_batch(static_cast<double>(batch().bytes) / static_cast<double>(total_bytes_));
  if (context_.shape.reduces) {
    HotKeyInlet in(context_, partitions(), batch(), unit);
    collector_.reduce(in, batch().count, 0, collector_.place_of(in.first(), 0, 0), unit);
  } else {
    const auto pass_on = [this](const Chain& records, std::size_t place, Unit& reader) {
      collector_.reduce(records.slices(), records.bytes, 0, place, reader);
    };
    read_batch(context_.tuning.block_bytes, pass_on, unit);
  }
  then([this](Unit& next) { take_next_batch(next); });
}

// Always by ranges: no hash would tell a pile of one key from one that was unlucky.
void SpillStage::sample(Unit& unit) {
  if (batch().count == splits_.back().count) throw Error("the keys' < is not a strict order");
  const auto [first, last, total, bytes] = batch();
  const std::size_t room = context_.tuning.group_bytes;
  const std::size_t count =
      std::min(divide_up(bytes, std::max<std::size_t>(room / 4, 1)), SpillPartitions::most(context_, total, bytes));
  const std::size_t wanted = std::min(count * tuning::spill_oversampling, room / 2 / divide_up(bytes, total));
  const auto drawn_from = [size = std::clamp(wanted, min_sample, total), all = total](std::size_t seen) {
    return static_cast<std::size_t>(__uint128_t{seen} * size / all);
  };
  records_seen_ = 0;
  const auto draw = [this, drawn_from](Chain records, std::size_t /*place*/, Unit& reader) {
    const SortedRun piece(std::move(records), context_.shape.record.size, 0);
    const std::size_t before = records_seen_.fetch_add(piece.count());
    const std::size_t draws = drawn_from(before + piece.count()) - drawn_from(before);
    ChainWriter drawn(reader.memory(), context_.shape.record, draws * (piece.bytes() / piece.count()));
    for (std::size_t i = 0; i < draws; ++i) drawn.write({piece[sample_position(piece.count(), draws, i)], 1});
    const std::lock_guard lock(sample_mutex_);
    sample_.append(drawn.take());
  };
  read_batch(context_.tuning.block_bytes, draw, unit);
  then([this, count](Unit& next) { split(count, next); });
}

void SpillStage::split(std::size_t count, Unit& unit) {
  smaller_ = std::make_unique<SpillPartitions>(context_, count, sample_.slices(), unit);
  sample_ = {};
  const auto add = [this](Chain records, std::size_t place, Unit& reader) {
    smaller_->add(std::move(records), {place}, reader);
  };
  read_batch(context_.tuning.spill_block_bytes / 2, add, unit);
  then([this](Unit& next) {
    smaller_->seal(next);
    const std::size_t split_records = batch().count;
    if (partitions().batch_after(batch()).count == 0) splits_.pop_back();  // Frees its file early.
    splits_.push_back({std::move(smaller_), split_records});
    take_next_batch(next);
  });
}

// Reading.

void SpillStage::read_batch(std::size_t piece_bytes, Consumer consumer, Unit& unit) {
  piece_bytes_ = piece_bytes;
  consumer_ = std::move(consumer);
  // Three quarters full if the blocks hold equal shares, so that few units have to pass blocks on.
  const std::size_t pieces = std::max<std::size_t>(divide_up(batch().bytes, piece_bytes / 4 * 3), context_.job.width());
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
  // No size is expected: blocks may hold next to nothing of the batch, and its pieces are kept.
  ChainWriter piece(unit.memory(), context_.shape.record);
  std::size_t block = first;
  {
    Buffer staging;
    while (block < last && piece.bytes() < piece_bytes_ - piece_bytes_ / 8 && !context_.job.stopped()) {
      piece.write(partitions().read(block++, batch(), staging, unit));
    }
  }
  if (context_.job.stopped()) return;
  read_later(block, last, 2, unit);
  if (piece.bytes() != 0) consumer_(piece.take(), first, unit);
}

}  // namespace octad::detail
