#include "map/run_builder.hpp"

#include <cstring>

#include "job/tuning.hpp"
#include "map/tuning.hpp"

namespace octad::detail {
namespace {

// The strict emulation keeps to the paper's stages.
bool may_sort(const JobConfig& config) {
  return config.options.grouping != Grouping::hash && !config.strict() &&
         (config.options.sorted || !config.shape.map_only());
}

}  // namespace

// Stragglers are overtaken, which a stable job must not allow. A job's own partitions would cut across the runs.
RunBuilder::RunBuilder(const JobConfig& config, BlockBuilder& next, Memory memory)
    : config_(config),
      next_(next),
      folds_(may_sort(config) && config.shape.combines),
      runs_left_(may_sort(config) && !config.options.stable && !config.shape.partitions ? tuning::most_broken_runs : 0),
      finder_{&config.kernels.order(), config.shape.record.size},
      run_(memory, config.shape.record) {}

RunBuilder::Rest RunBuilder::take(std::byte* batch, std::size_t all) {
  const std::size_t count = folds_ && folding_.is_due() ? fold_neighbours(batch, all) : all;
  // A key that fills batch after batch is left to the early table, whose lookup cache then spares it the batch.
  constexpr std::size_t most = tuning::most_single_batches;
  single_batches_ =
      count == 1 ? std::min(single_batches_ + 1, 3 * most) : single_batches_ - std::min(single_batches_, most);
  if (folds_ && single_batches_ > most && config_.options.grouping == Grouping::automatic) return {count, all};

  const Records records{batch, count};
  if (runs_left_ != 0 && finding_.is_due()) {
    const bool goes_on = last_ != nullptr && finder_.find(records, last_, tuning::batch_stragglers, found_);
    if (goes_on) finding_.succeed();
    if (goes_on || start_run(records)) {
      extend_run(batch, count);
      return {};
    }
    finding_.fail();
  }
  // A short spell of disorder is no reason to start a table.
  if (last_ != nullptr && runs_left_ != 0 && finding_.has_failed_once()) {
    next_.write(records);
    return {};
  }
  return {count, pairs_to_judge_by(count, all)};
}

// Among records that repeat their neighbours' keys, the first probably repeats the last batch's last. And where
// neighbours leave very few, a table must see their keys come again far more often before it can do better.
std::size_t RunBuilder::pairs_to_judge_by(std::size_t count, std::size_t all) {
  if (2 * count > all) return count;
  if (tuning::strong_fold * count > all) return count - 1;
  const std::size_t folded = std::exchange(strongly_folded_, strongly_folded_ + count - 1);
  return strongly_folded_ / tuning::strong_fold - folded / tuning::strong_fold;
}

std::size_t RunBuilder::fold_neighbours(std::byte* batch, std::size_t count) {
  const std::size_t left = config_.kernels.fold_neighbours(batch, count);
  (count - left) * tuning::records_per_folded_neighbour >= count ? folding_.succeed() : folding_.fail();
  return left;
}

// Runs that overlap must be merged, which costs more than hashing, and keeps their equal keys from being combined
// early. So only a few runs may end in disorder. A run that only ended in a straggler does not count.
bool RunBuilder::start_run(Records batch) {
  RunFinder finder = finder_;
  const bool found = finder.find(batch, nullptr, tuning::batch_stragglers, found_);
  const bool goes_on = found && !found_.empty() && recent_ != nullptr &&
                       !finder.precedes(batch.data + found_.front().first * finder.record_size, recent_);
  if (!found) {
    finder.reversed = !finder.reversed;
    if (!finder.find(batch, nullptr, tuning::batch_stragglers, found_)) return false;
  }
  if (last_ != nullptr && !goes_on) --runs_left_;
  drain();
  finder_ = finder;
  return true;
}

void RunBuilder::extend_run(std::byte* batch, std::size_t count) {
  const std::size_t size = finder_.record_size;
  // Among stragglers, the last record may be one too, and would then end the run at the next batch.
  if (found_.size() > 1) drop_last(found_);
  std::size_t left = 0;
  std::size_t passed = 0;
  const auto leave_until = [&](std::size_t end) {
    std::memmove(batch + left * size, batch + passed * size, (end - passed) * size);
    left += end - passed;
  };
  for (auto [first, last] : found_) {
    leave_until(first);
    if (passed == 0) {
      run_.write({batch + first++ * size, 1});
      recent_ = run_.room.records - size;
    }
    run_.write({batch + first * size, last - first});
    last_ = run_.room.records - size;
    passed = last;
  }
  leave_until(count);
  if (left != 0) next_.write({batch, left});
  if (run_.bytes() >= config_.tuning.block_bytes - config_.tuning.block_bytes / 16) drain();
}

void RunBuilder::drain() {
  if (std::exchange(last_, nullptr) == nullptr) return;
  recent_ = nullptr;
  Chain run = run_.take();
  run.order = finder_.reversed ? KeyOrder::descending : KeyOrder::ascending;
  if (run.bytes >= config_.tuning.block_bytes / tuning::least_run_fraction) return next_.ship(std::move(run));
  for (const Page& page : run.pages) next_.write_in_batches(page.records());
}

}  // namespace octad::detail
