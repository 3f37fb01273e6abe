#include "map/map_stage.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "device/device_set.hpp"
#include "input/memory_feed.hpp"
#include "input/source_feed.hpp"

namespace octad::detail {

MapStage::MapStage(Job& job, const JobConfig& config, JobCounters& counters, std::vector<FeedSpec> feeds,
                   const std::shared_ptr<ControlThread>& control, DeviceMappers* devices, BlockSink& next)
    : Stage(UnitKind::map),
      job_(job),
      config_(config),
      counters_(counters),
      devices_(devices),
      next_(next),
      mappers_(config.width + (devices != nullptr ? devices->capacity() : 0)),
      first_stream_(config.width),
      outputs_(config.slots),
      undrained_(config.slots),
      leftovers_(config) {
  for (FeedSpec& feed : feeds) {
    const FeedPlace place{job, config, counters.progress, mappers_.size(), feeds_.size(), feeds.size()};
    if (auto* const memory = std::get_if<MemorySpec>(&feed)) {
      feeds_.push_back(std::make_unique<MemoryFeed>(std::move(*memory), place));
    } else {
      feeds_.push_back(std::make_unique<SourceFeed>(std::move(std::get<SourceSpec>(feed)), *this, control, place));
    }
  }
}

void MapStage::start() {
  const Backend backend = config_.options.backend;
  const bool with_streams = devices_ != nullptr && backend != Backend::automatic;
  const std::uint32_t first = with_streams && backend != Backend::all ? first_stream_ : 0;
  const std::uint32_t last = first_stream_ + (with_streams ? 1 : 0);
  unfinished_ = last - first;
  // The streams' mapper goes first, since a device is slow to start.
  if (with_streams) job_.push(*this, first_stream_, Level::map, 0);
  for (std::uint32_t mapper = first; mapper < first_stream_; ++mapper) job_.push(*this, mapper, Level::map, mapper);
}

Backend MapStage::backend() const {
  const Backend asked = config_.options.backend;
  if (is_device(asked)) return asked;
  const auto streams = mappers_.begin() + first_stream_;
  if (std::ranges::none_of(streams, mappers_.end(), &Mapper::mapped)) return Backend::cpu;
  return std::ranges::any_of(mappers_.begin(), streams, &Mapper::mapped) ? Backend::all : devices_->backend();
}

void MapStage::interrupt() {
  for (const auto& feed : feeds_) feed->interrupt();
}

void MapStage::execute(std::uint32_t index, Unit& unit) {
  const auto drains = static_cast<std::uint32_t>(mappers_.size());
  if (index > drains) return fold_leftovers(index - drains - 1, unit);
  if (index == drains) return drain(unit);
  index < first_stream_ ? run_mapper(index, unit) : run_stream(index, unit);
}

MapOutput& MapStage::output_of(const Unit& unit) {
  auto& output = outputs_[unit.slot()];
  if (!output) output = std::make_unique<MapOutput>(job_, config_, counters_, next_, unit.memory());
  return *output;
}

void MapStage::run_mapper(std::uint32_t index, Unit& unit) {
  MapOutput& output = output_of(unit);
  const bool watched = index == 0 && devices_ != nullptr;
  if (!take_input(index, watched ? devices_->watch(output) : output, unit)) return;
  if (mappers_[index].feed == feeds_.size()) return end_mapper(unit);
  if (watched && devices_->should_join()) {
    ++unfinished_;
    unit.push(*this, first_stream_, Level::map);
  }
  go_on(index, unit);
}

void MapStage::run_stream(std::uint32_t index, Unit& unit) {
  MapOutput& output = output_of(unit);
  if (index == first_stream_ && devices_->size() == 0) return open_streams(unit);
  Mapper& mapper = mappers_[index];
  DeviceMapper& stream = (*devices_)[index - first_stream_];
  if (mapper.feed < feeds_.size() && stream.wants_input_from(mapper.feed)) {
    if (take_input(index, stream, unit)) go_on(index, unit);
    return;
  }
  mapper.units.add(unit.milestone());
  if (!stream.advance(output, unit)) {
    pairs_ += stream.pairs();
    end_mapper(unit);
  } else if (stream.awaits_event()) {
    stream.on_event([this, index, pool = unit.worker().pool] {
      job_.push(*this, index, Level::map, pool);
      job_.announce();
    });
  } else {
    go_on(index, unit);
  }
}

void MapStage::open_streams(Unit& unit) {
  devices_->open(unit);
  unit.discard();
  unfinished_ += devices_->size();
  for (std::uint32_t stream = 0; stream < devices_->size(); ++stream)
    unit.push(*this, first_stream_ + stream, Level::map);
  end_mapper(unit);
}

// Returns false if the feed has parked the mapper, which may be running on another worker by now.
bool MapStage::take_input(std::uint32_t index, MapSink& sink, Unit& unit) {
  Mapper& mapper = mappers_[index];
  const Feed::Step step = feeds_[mapper.feed]->map_next(index, sink, unit);
  if (step == Feed::Step::parked || step == Feed::Step::exhausted) unit.discard();
  if (step == Feed::Step::parked) return false;
  mapper.mapped |= !unit.discarded();
  if (!unit.discarded()) mapper.units.add(unit.milestone());
  if (step != Feed::Step::mapped) ++mapper.feed;
  return true;
}

// The unit is not announced, since this worker is about to look for one itself.
void MapStage::go_on(std::uint32_t index, const Unit& unit) { job_.push(*this, index, Level::map, unit.worker().pool); }

void MapStage::end_mapper(Unit& unit) {
  if (--unfinished_ == 0) end_mappers(unit);
}

void MapStage::end_mappers(Unit& unit) {
  std::vector<Milestone> units;
  for (const Mapper& mapper : mappers_) std::ranges::copy(mapper.units.all(), std::back_inserter(units));
  last_step_ = job_.recorder().join(units);
  std::size_t drains = 0;
  for (std::size_t slot = 0; slot < outputs_.size(); ++slot) {
    undrained_[slot].store(outputs_[slot] != nullptr, std::memory_order_relaxed);
    if (outputs_[slot]) ++drains;
  }
  step_units_.resize(outputs_.size());
  unfinished_ = drains;
  for (; drains != 0; --drains) unit.push(*this, static_cast<std::uint32_t>(mappers_.size()), Level::map);
}

void MapStage::drain(Unit& unit) {
  std::size_t slot = unit.slot();
  while (!undrained_[slot].load() || !undrained_[slot].exchange(false)) slot = (slot + 1) % undrained_.size();
  unit.follows(last_step_);
  outputs_[slot]->finish(leftovers_, unit);
  pairs_ += outputs_[slot]->pairs();
  pairs_in_order_ += outputs_[slot]->pairs_in_order();
  outputs_[slot].reset();
  if (!end_unit(slot, unit)) return;
  const std::size_t parts = leftovers_.parts();
  if (parts == 0) return close(unit);
  step_units_.resize(parts);
  unfinished_ = parts;
  for (std::size_t part = 0; part < parts; ++part)
    unit.push(*this, static_cast<std::uint32_t>(mappers_.size() + 1 + part), Level::map);
}

void MapStage::fold_leftovers(std::uint32_t part, Unit& unit) {
  unit.follows(last_step_);
  BlockBuilder blocks(config_, next_, unit.memory());
  blocks.set_unit(unit);
  leftovers_.fold(part, blocks, unit);
  if (end_unit(part, unit)) close(unit);
}

bool MapStage::end_unit(std::size_t number, const Unit& unit) {
  step_units_[number] = unit.milestone();
  if (--unfinished_ != 0) return false;
  last_step_ = job_.recorder().join(std::exchange(step_units_, {}));
  return true;
}

void MapStage::close(Unit& unit) {
  leftovers_.clear();
  counters_.progress.set_mapped(1);
  next_.close(last_step_, unit);
}

}  // namespace octad::detail
