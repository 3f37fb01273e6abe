#include "grouping/router.hpp"

#include <algorithm>
#include <utility>

#include "grouping/tuning.hpp"
#include "job/tuning.hpp"

namespace octad::detail {

Router::Router(const JobConfig& config, QuickSortStage& quick_sort, MergeSortStage& merge_sort,
               HashReduceStage& hash_reduce, Collector& collector)
    : config_(config),
      quick_sort_(quick_sort),
      merge_sort_(merge_sort),
      hash_reduce_(hash_reduce),
      collector_(collector) {}

void Router::open(const BucketLayout& layout) {
  collector_.expect(layout);
  of_runs_ = layout.of_runs;
  wave_ = std::make_unique<Wave>(layout, config_.shape);
}

void Router::add(Block block, const DistinctSketch* keys, Unit& unit) {
  const std::lock_guard lock(mutex_);
  records_ -= wave_->count();
  wave_->add(std::move(block));
  records_ += wave_->count();
  if (keys != nullptr) keys_.merge(*keys);
  sketched_ = keys != nullptr;
  advance(unit);
}

void Router::add(std::vector<RunSlice> slices) {
  const std::lock_guard lock(mutex_);
  for (RunSlice& slice : slices) wave_->add(std::move(slice));
}

void Router::update(Forecast& forecast, std::size_t least_bytes) {
  const std::lock_guard lock(mutex_);
  if (!wave_ || wave_->bytes() < least_bytes) return;
  forecast.starts = wave_->starts();
  forecast.keys = keys_;
}

void Router::add_run(SortedRun run, Unit& unit) {
  const std::lock_guard lock(mutex_);
  if (given_runs_ == 0) merge_sort_.open(wave_->layout());
  sorted_ = true;
  merge_sort_.add(0, given_runs_++, std::move(run), unit);
}

void Router::close(UnitId after, Unit& unit) {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  map_end_ = after;
  given_runs_ != 0 ? merge_sort_.close(0, given_runs_, unit) : advance(unit);
}

void Router::fold_ended(UnitId folds, Unit& unit) {
  const std::lock_guard lock(mutex_);
  folding_ = false;
  last_folds_ = folds;
  advance(unit);
}

void Router::advance(Unit& unit) {
  // A stable job waits until map has ended, since its blocks arrive out of order. Runs arrive only then anyway.
  if (folding_ || ((config_.options.stable || of_runs_) && !closed_)) return;
  sorted_ = (closed_ || config_.options.grouping == Grouping::sort) && should_sort();
  if (sorted_ && (closed_ || fills_runs())) {
    quick_sort_.start(cut_wave(unit.job().recorder()), unit);
  } else if (!sorted_ && (closed_ || worth_folding())) {
    folded_ = folding_ = true;
    hash_reduce_.start(cut_wave(unit.job().recorder()), estimated_keys(), unit);
  }
}

std::size_t Router::estimated_keys() const { return sketched_ ? std::min(keys_.estimate(), records_) : records_; }

// A wave starts when its mean bucket is three quarters of a run, so that chance rarely takes one past a whole run.
bool Router::fills_runs() const {
  const std::size_t run = config_.records_in_run(wave_->count(), wave_->bytes());
  return 4 * wave_->count() >= 3 * run * wave_->buckets() ||
         (config_.shape.combines && wave_->bytes() >= config_.tuning.fold_bytes);
}

bool Router::worth_folding() const {
  if (!config_.shape.combines || wave_->bytes() < config_.tuning.fold_bytes) return false;
  const std::size_t keys = estimated_keys();
  const std::size_t record_bytes = wave_->bytes() / std::max<std::size_t>(wave_->count(), 1);
  const std::size_t folded_bytes = keys * std::max(record_bytes, config_.shape.record.size);
  if (wave_->bytes() + (folded_ ? folded_bytes : 0) < tuning::wide_fold_reduction * folded_bytes) return false;
  return record_bytes >= cache_line || wave_->count() + (folded_ ? keys : 0) >= tuning::fold_reduction * keys;
}

// Sorting is cheaper than hashing only if the output must be sorted, and tables would not leave far fewer keys to sort.
bool Router::should_sort() const {
  const RunOptions& options = config_.options;
  if (of_runs_) return true;
  if (config_.shape.map_only() && !options.sorted) return false;
  if (!folded_ && !tables_fit()) return true;
  if (options.grouping != Grouping::automatic) return options.grouping == Grouping::sort;
  if (!options.sorted || folded_) return false;
  // If the sampled ranges have left one bucket far too large, hashing would have one worker sort all of its keys.
  const std::size_t fair =
      std::max(tuning::hot_bucket_factor * records_ / wave_->buckets(), records_ / config_.width / 2);
  for (std::size_t bucket = 0; bucket < wave_->buckets(); ++bucket) {
    if (wave_->count(bucket) > fair) return true;
  }
  return static_cast<double>(records_) < tuning::max_sorted_fan_in * static_cast<double>(estimated_keys());
}

// Sorting takes a large bucket a run at a time, but a table and its scratch memory take it whole.
bool Router::tables_fit() const {
  if (config_.shape.combines && !config_.options.sorted) return true;  // Hot keys fold, and hashes spread.
  for (std::size_t bucket = 0; bucket < wave_->buckets(); ++bucket) {
    const std::size_t scratch =
        wave_->count(bucket) * tuning::scratch_bytes_per_record + wave_->bytes(bucket) * tuning::scratch_copies;
    if (scratch > config_.options.memory / 2 / config_.width) return false;
  }
  return true;
}

std::shared_ptr<Wave> Router::cut_wave(Recorder& recorder) {
  auto next = closed_ ? nullptr : std::make_unique<Wave>(wave_->layout(), config_.shape);
  wave_->seal(closed_, recorder, {map_end_, last_folds_});
  ++*live_waves_;
  return {std::exchange(wave_, std::move(next)).release(), [live = live_waves_](const Wave* wave) {
            std::default_delete<const Wave>{}(wave);
            --*live;
          }};
}

Grouping Router::grouping(const PairCounts& pairs) const {
  const bool early_tables_did_most =
      of_runs_ ? 2 * pairs.hashed > pairs.all : given_runs_ == 0 && pairs.hashed > tuning::min_reduction * records_;
  return sorted_ && !early_tables_did_most ? Grouping::sort : Grouping::hash;
}

}  // namespace octad::detail
