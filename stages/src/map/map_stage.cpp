#include "map/map_stage.hpp"

#include <algorithm>
#include <utility>

#include "input/memory_feed.hpp"
#include "input/source_feed.hpp"
#include "scheduler/scheduler.hpp"

namespace octad::detail {

MapStage::MapStage(JobContext& context, std::vector<FeedSpec> feeds, Engine& engine, BlockSink& next,
                   Collector& collector)
    : Stage(UnitKind::map),
      context_(context),
      next_(next),
      shuffle_(context.shuffles() ? &next : nullptr),
      collector_(collector),
      mappers_(context.mappers),
      first_stream_(context.job.width()),
      streams_(context, engine, shuffle_),
      estimator_(context),
      outputs_(context.job.scheduler().workers()) {
  for (FeedSpec& feed : feeds) {
    if (auto* const memory = std::get_if<MemorySpec>(&feed)) {
      feeds_.push_back(std::make_unique<MemoryFeed>(std::move(*memory), context, feeds_.size(), feeds.size()));
    } else {
      auto& stream = std::get<SourceSpec>(feed);
      feeds_.push_back(std::make_unique<SourceFeed>(std::move(stream), *this, engine.control(), context, feeds_.size(),
                                                    feeds.size()));
    }
  }
}

void MapStage::start() {
  const Backend backend = context_.options.backend;
  const bool with_streams = !context_.device_programs.empty() && backend != Backend::automatic;
  const std::uint32_t first = with_streams && backend != Backend::all ? first_stream_ : 0;
  const std::uint32_t last = first_stream_ + (with_streams ? 1 : 0);
  unfinished_ = last - first;
  // The streams' mapper first, since a device is slow to start.
  if (with_streams) context_.job.push(*this, first_stream_, Level::map, 0);
  for (std::uint32_t mapper = first; mapper < first_stream_; ++mapper)
    context_.job.push(*this, mapper, Level::map, mapper);
}

Backend MapStage::backend() const {
  const Backend asked = context_.options.backend;
  if (is_device(asked)) return asked;
  const auto streams = mappers_.begin() + first_stream_;
  if (std::ranges::none_of(streams, mappers_.end(), &Mapper::mapped)) return Backend::cpu;
  return std::ranges::any_of(mappers_.begin(), streams, &Mapper::mapped) ? Backend::all : streams_.backend();
}

void MapStage::interrupt() {
  for (const auto& feed : feeds_) feed->interrupt();
}

void MapStage::execute(std::uint32_t index, Unit& unit) {
  if (index >= mappers_.size()) return drain(index - static_cast<std::uint32_t>(mappers_.size()), unit);
  index < first_stream_ ? run_mapper(index, unit) : run_stream(index, unit);
}

MapOutput& MapStage::output_of(const Unit& unit) {
  auto& output = outputs_[unit.slot()];
  if (!output) output = std::make_unique<MapOutput>(context_, shuffle_, collector_, unit.memory());
  return *output;
}

void MapStage::run_mapper(std::uint32_t index, Unit& unit) {
  MapOutput& output = output_of(unit);
  if (!take_input(index, index == 0 ? estimator_.watch(output) : output, unit)) return;
  if (mappers_[index].feed == feeds_.size()) return end_mapper(unit);
  if (index == 0 && estimator_.calls_for_devices()) {
    ++unfinished_;
    unit.push(*this, first_stream_, Level::map);
  }
  go_on(index, unit);
}

void MapStage::run_stream(std::uint32_t index, Unit& unit) {
  MapOutput& output = output_of(unit);
  if (index == first_stream_ && streams_.size() == 0) return open_streams(unit);
  Mapper& mapper = mappers_[index];
  DeviceStream& stream = streams_[index - first_stream_];
  if (mapper.feed < feeds_.size() && stream.wants_input_from(mapper.feed)) {
    if (take_input(index, stream, unit)) go_on(index, unit);
    return;
  }
  if (unit.id() != 0) mapper.units.push_back(unit.id());
  if (!stream.advance(output, unit)) {
    pairs_ += stream.pairs();
    end_mapper(unit);
  } else if (stream.awaits_event()) {
    stream.on_event([this, index, pool = unit.worker().pool] {
      context_.job.push(*this, index, Level::map, pool);
      context_.job.announce();
    });
  } else {
    go_on(index, unit);
  }
}

void MapStage::open_streams(Unit& unit) {
  streams_.open(unit);
  unit.discard();
  unfinished_ += streams_.size();
  for (std::uint32_t stream = 0; stream < streams_.size(); ++stream)
    unit.push(*this, first_stream_ + stream, Level::map);
  end_mapper(unit);
}

// False if the feed has parked the mapper, which may be running elsewhere by now.
bool MapStage::take_input(std::uint32_t index, MapSink& sink, Unit& unit) {
  Mapper& mapper = mappers_[index];
  const Feed::Step step = feeds_[mapper.feed]->map_next(index, sink, unit);
  if (step == Feed::Step::parked || step == Feed::Step::exhausted) unit.discard();
  if (step == Feed::Step::parked) return false;
  mapper.mapped |= !unit.discarded();
  if (unit.id() != 0 && !unit.discarded()) mapper.units.push_back(unit.id());
  if (step != Feed::Step::mapped) ++mapper.feed;
  return true;
}

// Not announced: this worker is about to look for a unit itself.
void MapStage::go_on(std::uint32_t index, const Unit& unit) {
  context_.job.push(*this, index, Level::map, unit.worker().pool);
}

void MapStage::end_mapper(Unit& unit) {
  if (--unfinished_ == 0) end_mappers(unit);
}

void MapStage::end_mappers(Unit& unit) {
  std::vector<UnitId> units;
  for (const Mapper& mapper : mappers_) units.insert(units.end(), mapper.units.begin(), mapper.units.end());
  mappers_end_ = context_.job.recorder().join(std::move(units));
  std::vector<std::uint32_t> workers;
  for (std::uint32_t worker = 0; worker < outputs_.size(); ++worker) {
    if (outputs_[worker]) workers.push_back(worker);
  }
  drains_.resize(outputs_.size());
  unfinished_ = workers.size();
  for (const std::uint32_t worker : workers)
    unit.push(*this, static_cast<std::uint32_t>(mappers_.size()) + worker, Level::map);
}

void MapStage::drain(std::uint32_t worker, Unit& unit) {
  unit.follows(mappers_end_);
  outputs_[worker]->drain(unit);
  pairs_ += outputs_[worker]->pairs();
  outputs_[worker].reset();
  drains_[worker] = unit.id();
  if (--unfinished_ != 0) return;
  context_.progress.set_mapped(1);
  std::erase(drains_, 0);
  next_.close(context_.job.recorder().join(std::move(drains_)), unit);
}

}  // namespace octad::detail
