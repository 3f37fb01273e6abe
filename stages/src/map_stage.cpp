#include "map_stage.hpp"

#include <utility>

#include "input/memory_feed.hpp"
#include "input/stream_feed.hpp"
#include "scheduler.hpp"

namespace octad::detail {

MapStage::MapStage(JobContext& context, std::vector<FeedSpec> feeds, const std::shared_ptr<ControlThread>& control,
                   PartitionStage* partition, Collector& collector)
    : Stage(UnitKind::map),
      context_(context),
      partition_(partition),
      collector_(collector),
      lanes_(context.job.width()),
      outputs_(context.job.scheduler().workers()),
      unfinished_(lanes_.size()) {
  for (FeedSpec& feed : feeds) {
    if (auto* const memory = std::get_if<MemorySpec>(&feed)) {
      feeds_.push_back(std::make_unique<MemoryFeed>(std::move(*memory), context, feeds_.size(), feeds.size()));
    } else {
      auto& stream = std::get<StreamSpec>(feed);
      feeds_.push_back(
          std::make_unique<StreamFeed>(std::move(stream), *this, control, context, feeds_.size(), feeds.size()));
    }
  }
}

void MapStage::start() {
  for (std::uint32_t lane = 0; lane < lanes_.size(); ++lane) context_.job.push(*this, lane, Level::map, lane);
}

void MapStage::interrupt() {
  for (const auto& feed : feeds_) feed->interrupt();
}

void MapStage::execute(std::uint32_t index, Unit& unit) {
  index < lanes_.size() ? run_lane(index, unit) : drain(index - static_cast<std::uint32_t>(lanes_.size()), unit);
}

void MapStage::run_lane(std::uint32_t index, Unit& unit) {
  auto& output = outputs_[unit.worker().id];
  if (!output) output = std::make_unique<MapOutput>(context_, partition_, collector_, unit.memory());
  Lane& lane = lanes_[index];
  const Feed::Step step = feeds_[lane.feed]->map_next(index, *output, unit);
  if (step == Feed::Step::parked) return unit.discard();  // The lane may be running elsewhere by now.
  if (step == Feed::Step::exhausted) unit.discard();
  if (unit.id() != 0 && !unit.discarded()) lane.units.push_back(unit.id());
  if (step == Feed::Step::mapped || ++lane.feed < feeds_.size()) {
    // Not announced: this worker is about to look for a unit itself.
    context_.job.push(*this, index, Level::map, unit.worker().pool);
  } else if (--unfinished_ == 0) {
    end_lanes(unit);
  }
}

void MapStage::end_lanes(Unit& unit) {
  std::vector<UnitId> units;
  for (const Lane& lane : lanes_) units.insert(units.end(), lane.units.begin(), lane.units.end());
  lanes_end_ = context_.job.recorder().join(std::move(units));
  std::vector<std::uint32_t> workers;
  for (std::uint32_t worker = 0; worker < outputs_.size(); ++worker) {
    if (outputs_[worker]) workers.push_back(worker);
  }
  drains_.resize(outputs_.size());
  unfinished_ = workers.size();
  for (const std::uint32_t worker : workers)
    unit.push(*this, static_cast<std::uint32_t>(lanes_.size()) + worker, Level::map);
}

void MapStage::drain(std::uint32_t worker, Unit& unit) {
  unit.follows(lanes_end_);
  outputs_[worker]->drain(unit);
  pairs_ += outputs_[worker]->pairs();
  outputs_[worker].reset();
  drains_[worker] = unit.id();
  if (--unfinished_ != 0) return;
  context_.progress.set_mapped(1);
  std::erase(drains_, 0);
  if (partition_ != nullptr) partition_->close(context_.job.recorder().join(std::move(drains_)), unit);
}

}  // namespace octad::detail
