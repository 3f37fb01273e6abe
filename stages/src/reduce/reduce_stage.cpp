#include "reduce/reduce_stage.hpp"

#include <algorithm>
#include <octad/error.hpp>
#include <utility>

#include "scheduler/tuning.hpp"

namespace octad::detail {

void ReduceStage::start(std::size_t bucket, SortedRun run, Unit& unit) {
  std::size_t parts = divide_up(run.count(), config_.records_in_run(run.count(), run.bytes()));
  if (config_.shape.reduces) {  // It may be slow, so even few buckets should reach every worker.
    const std::size_t share = divide_up(config_.width * tuning::units_per_worker, layout_.buckets());
    parts = std::clamp(share, parts, run.count());
  }
  const auto reduction = std::make_shared<Reduction>();
  reduction->run = std::move(run);
  reduction->cuts = Cuts(parts);
  reduction->bucket = bucket;
  reduction->unfinished_parts = reduction->parts = parts;
  for (std::size_t part = 0; part < parts; ++part) unit.push(*this, tickets_.issue({reduction, part}), Level::reduce);
}

// A part starts at its equal share of the run, moved on to the next new key.
std::size_t ReduceStage::part_start(Reduction& reduction, std::size_t part) const {
  const SortedRun& run = reduction.run;
  const std::size_t start = share_start(run.count(), reduction.parts, part);
  if (start == 0 || config_.shape.map_only()) return start;
  const std::byte* const before = run[start - 1];
  const auto same_key = [&](std::size_t index) { return !config_.kernels.order().less(before, run[index]); };
  return reduction.cuts.before(part, [&] { return first_not(start, run.count(), same_key); });
}

void ReduceStage::execute(std::uint32_t ticket, Unit& unit) {
  const auto [reduction, part] = tickets_.redeem(ticket);
  SortedRun& run = reduction->run;
  unit.set_partition(layout_.partition_of(reduction->bucket));
  unit.follows(run.producer());
  const std::size_t first = part_start(*reduction, part);
  const std::size_t last = part_start(*reduction, part + 1);
  if (last < first) throw Error("the keys' < is not a strict order");
  const std::size_t bytes = run.bytes() / reduction->parts;
  unit.moves(bytes);
  reducer_.reduce(run.slices(first, last), bytes, reduction->bucket, part, unit);
  if (--reduction->unfinished_parts != 0) return;
  run = {};
  reducer_.finish_bucket(reduction->bucket, unit);
}

}  // namespace octad::detail
