#include "reduce_stage.hpp"

#include <algorithm>
#include <octad/error.hpp>
#include <utility>

#include "grouping/classifier.hpp"

namespace octad::detail {

void ReduceStage::start(std::size_t bucket, Run run, Unit& unit) {
  std::size_t parts = divide_up(run.rows(), context_.rows_in_run(run.rows(), run.bytes()));
  if (context_.shape.reduces) {  // It may be slow, so few buckets still reach every worker.
    const std::size_t share =
        divide_up(context_.job.width() * tuning::units_per_worker, context_.classifier->buckets());
    parts = std::clamp(share, parts, run.rows());
  }
  const auto shared = std::make_shared<const Run>(std::move(run));
  const auto cuts = std::make_shared<Cuts>(parts);
  for (std::size_t part = 0; part < parts; ++part) {
    unit.push(*this, tickets_.issue({shared, cuts, bucket, part, parts}), Level::reduce);
  }
}

// An equal share of the run, moved on to the next new key.
std::size_t ReduceStage::part_start(const Work& work, std::size_t part) const {
  const Run& run = *work.run;
  const std::size_t start = share_start(run.rows(), work.parts, part);
  if (start == 0 || context_.shape.map_only()) return start;
  const std::byte* const before = run[start - 1];
  const auto same_key = [&](std::size_t row) { return !context_.kernels.order().less(before, run[row]); };
  return work.cuts->before(part, [&] { return first_not(start, run.rows(), same_key); });
}

void ReduceStage::execute(std::uint32_t ticket, Unit& unit) {
  const Work work = tickets_.redeem(ticket);
  unit.set_partition(context_.classifier->partition_of(work.bucket));
  unit.follows(work.run->producer());
  const std::size_t first = part_start(work, work.part);
  const std::size_t last = part_start(work, work.part + 1);
  if (last < first) throw Error("the keys' < is not a strict order");
  unit.moves(work.run->bytes() / work.parts);
  collector_.reduce(work.run->slices(first, last), work.run->bytes() / work.parts, work.bucket, work.part, unit);
  if (work.part + 1 == work.parts) collector_.finish_bucket();
}

}  // namespace octad::detail
