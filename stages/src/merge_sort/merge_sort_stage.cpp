#include "merge_sort/merge_sort_stage.hpp"

#include <algorithm>
#include <array>
#include <octad/error.hpp>
#include <utility>

#include "algorithms/run_joiner.hpp"
#include "records/transfer.hpp"

namespace octad::detail {

void MergeSortStage::open(const BucketLayout& layout) {
  layout_ = layout;
  buckets_ = std::vector<Bucket>(layout.buckets());
  reduce_.open(layout);
}

void MergeSortStage::add(std::size_t bucket, std::size_t position, SortedRun run, Unit& unit) {
  finish(bucket, {0, position}, std::move(run), unit);
}

void MergeSortStage::finish(std::size_t bucket, Schedule::Node node, SortedRun run, Unit& unit) {
  std::unique_lock lock(buckets_[bucket].mutex);
  auto step = buckets_[bucket].schedule.add(node, std::move(run), config_.tuning.merge_order);
  lock.unlock();
  if (step) take_step(bucket, std::move(*step), unit);
}

void MergeSortStage::close(std::size_t bucket, std::size_t runs, Unit& unit) {
  std::unique_lock lock(buckets_[bucket].mutex);
  auto steps = buckets_[bucket].schedule.close(runs, config_.tuning.merge_order);
  lock.unlock();
  for (Schedule::Step& step : steps) take_step(bucket, std::move(step), unit);
}

void MergeSortStage::take_step(std::size_t bucket, Schedule::Step step, Unit& unit) {
  if (!step.right) return reduce_.start(bucket, std::move(step.left), unit);
  SortedRun& right = *step.right;
  if (in_order(step.left, right)) {
    const Milestone producers = unit.job().recorder().join(std::array{step.left.producer(), right.producer()});
    Chain both = std::move(step.left).release();
    both.append(std::move(right).release());
    return finish(bucket, step.node, SortedRun(std::move(both), config_.shape.record.size, producers), unit);
  }
  const std::size_t count = step.left.count() + right.count();
  const std::size_t parts = divide_up(count, config_.records_in_run(count, step.left.bytes() + right.bytes()));
  const auto merge = std::make_shared<Merge>();
  merge->bucket = bucket;
  merge->node = step.node;
  merge->left = std::move(step.left);
  merge->right = std::move(right);
  merge->cuts = Cuts(parts);
  merge->parts.resize(parts);
  merge->producers.resize(parts);
  merge->unfinished_parts = parts;
  for (std::size_t part = 0; part < parts; ++part) unit.push(*this, tickets_.issue({merge, part}), Level::merge_sort);
}

// Sorted input and a bucket of one key need no merging, unless there are values to combine.
bool MergeSortStage::in_order(const SortedRun& left, const SortedRun& right) const {
  const RecordOrder& order = config_.kernels.order();
  const std::byte* const last = left[left.count() - 1];
  return config_.shape.combines ? order.less(last, right[0]) : !order.less(right[0], last);
}

void MergeSortStage::execute(std::uint32_t ticket, Unit& unit) {
  const auto [merge, part] = tickets_.redeem(ticket);
  unit.set_partition(layout_.partition_of(merge->bucket));
  unit.follows(merge->left.producer());
  unit.follows(merge->right.producer());
  merge->parts[part] = merge_part(*merge, part, unit);
  merge->producers[part] = unit.milestone();
  unit.moves((merge->left.bytes() + merge->right.bytes()) / merge->parts.size() + merge->parts[part].bytes);
  if (--merge->unfinished_parts != 0) return;

  Chain merged;
  for (Chain& finished : merge->parts) merged.append(std::move(finished));
  const Milestone producers = unit.job().recorder().join(merge->producers);
  finish(merge->bucket, merge->node, SortedRun(std::move(merged), config_.shape.record.size, producers), unit);
}

// Finds by merge path (Odeh et al., 2012) how many of the first `output_count` merged records come from the left run.
std::size_t MergeSortStage::taken_from_left(const Merge& merge, std::size_t output_count) const {
  const RecordOrder& order = config_.kernels.order();
  return first_not(
      output_count - std::min(output_count, merge.right.count()), std::min(output_count, merge.left.count()),
      [&](std::size_t left) { return !order.less(merge.right[output_count - left - 1], merge.left[left]); });
}

Chain MergeSortStage::merge_part(const Merge& merge, std::size_t part, Unit& unit) {
  const std::size_t count = merge.left.count() + merge.right.count();
  const std::size_t first = share_start(count, merge.parts.size(), part);
  const std::size_t last = share_start(count, merge.parts.size(), part + 1);
  const std::size_t left_first = merge.cuts.before(part, [&] { return taken_from_left(merge, first); });
  const std::size_t left_last = merge.cuts.before(part + 1, [&] { return taken_from_left(merge, last); });
  if (left_last < left_first || last - left_last < first - left_first) throw Error("the keys' < is not a strict order");
  const Slices left = merge.left.slices(left_first, left_last);
  const Slices right = merge.right.slices(first - left_first, last - left_last);

  const RecordType& type = config_.shape.record;
  const std::size_t bytes = (merge.left.bytes() + merge.right.bytes()) / merge.parts.size();
  if (layout_.of_runs) {  // One side is likely to be a few stragglers, between which the other is just copied.
    Slices both = left;
    both.insert(both.end(), right.begin(), right.end());
    if (const auto pieces = join_runs(std::move(both), config_.kernels.order(), type.size))
      return copy_of(*pieces, type, bytes, unit);
  }
  const Workspace& workspace = workspaces_.of(unit);
  SliceInlet left_in(left, type.size, unit, workspace.merge_input(0));
  SliceInlet right_in(right, type.size, unit, workspace.merge_input(1));
  ChainOutlet out(type, config_.shape.combines ? bytes / 2 : bytes, unit, workspace.output());
  config_.kernels.merge(left_in, right_in, out.outlet());
  return out.finish();
}

}  // namespace octad::detail
