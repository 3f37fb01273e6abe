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
  next_ = std::make_unique<WaveBuilder>(config_, layout);
}

void Router::add(Block block, const DistinctSketch* keys, Unit& unit) {
  if (keys != nullptr) keys_.merge(*keys);
  if (keys != nullptr && !sketched_) sketched_ = true;
  records_ += block.starts.as<const Block::Start>()[next_->layout().buckets()].count;
  next_->add(std::move(block), unit);
  advance(unit);
}

void Router::add(std::vector<RunSlice> slices, const Unit& unit) { next_->add(std::move(slices), unit); }

void Router::update(Forecast& forecast, std::size_t least_bytes) {
  const auto starts = next_->sample();
  if (!starts || starts->back().bytes < least_bytes) return;
  forecast.starts = *starts;
  forecast.keys = keys_.load();
}

void Router::add_run(SortedRun run, Unit& unit) {
  if (given_runs_ == 0) merge_sort_.open(next_->layout());
  sorted_ = true;
  merge_sort_.add(0, given_runs_++, std::move(run), unit);
}

void Router::close(Milestone after, Unit& unit) {
  map_end_ = after;
  closed_ = true;
  given_runs_ != 0 ? merge_sort_.close(0, given_runs_, unit) : advance(unit);
}

void Router::fold_ended(Milestone folds, Unit& unit) {
  last_folds_ = folds;
  folding_ = false;
  advance(unit);
}

void Router::advance(Unit& unit) {
  if (requests_++ != 0) return;
  do {
    requests_.exchange(1);  // The next look serves all the requests so far.
    start_due_wave(unit);
  } while (--requests_ != 0);
}

void Router::start_due_wave(Unit& unit) {
  const bool last = closed_;
  // A stable job waits until map has ended, since its blocks arrive out of order. Runs arrive only then anyway.
  if (ended_ || folding_ || (!last && (config_.options.stable || next_->layout().of_runs))) return;
  const bool has_order = !config_.shape.map_only() || config_.options.sorted;
  sorted_ = config_.options.grouping == Grouping::sort && has_order;
  if (!last && !(sorted_ ? fills_runs() : worth_folding())) return;
  std::unique_ptr<Wave> wave = next_->cut();
  ended_ = last;
  if (last) sorted_ = wave->layout().of_runs || (has_order && should_sort(*wave));
  wave->seal(last, unit.job().recorder(), {last ? map_end_ : Milestone{}, last_folds_});
  if (sorted_) return quick_sort_.start(share(std::move(wave)), unit);
  folded_ = folding_ = true;
  hash_reduce_.start(share(std::move(wave)), estimated_keys(), unit);
}

std::size_t Router::estimated_keys() const {
  return sketched_ ? std::min(keys_.load().estimate(), records_.load()) : records_.load();
}

// A wave starts when its mean bucket is three quarters of a run, so that chance rarely takes one past a whole run.
bool Router::fills_runs() const {
  const std::size_t count = next_->count();
  const std::size_t bytes = next_->bytes();
  return 4 * count >= 3 * config_.records_in_run(count, bytes) * next_->layout().buckets() ||
         (config_.shape.combines && bytes >= config_.tuning.fold_bytes);
}

bool Router::worth_folding() const {
  const std::size_t count = next_->count();
  const std::size_t bytes = next_->bytes();
  if (!config_.shape.combines || bytes < config_.tuning.fold_bytes) return false;
  const std::size_t keys = estimated_keys();
  const std::size_t record_bytes = bytes / std::max<std::size_t>(count, 1);
  const std::size_t folded_bytes = keys * std::max(record_bytes, config_.shape.record.size);
  if (bytes + (folded_ ? folded_bytes : 0) < tuning::wide_fold_reduction * folded_bytes) return false;
  return record_bytes >= cache_line || count + (folded_ ? keys : 0) >= tuning::fold_reduction * keys;
}

// Sorting is cheaper than hashing only if the output must be sorted, and tables would not leave far fewer keys to sort.
bool Router::should_sort(const Wave& last) const {
  const RunOptions& options = config_.options;
  if (!folded_ && !tables_fit(last)) return true;
  if (options.grouping != Grouping::automatic) return options.grouping == Grouping::sort;
  if (!options.sorted || folded_) return false;
  // If the sampled ranges have left one bucket far too large, hashing would have one worker sort all of its keys.
  const std::size_t fair =
      std::max(tuning::hot_bucket_factor * records_ / last.buckets(), records_ / config_.width / 2);
  for (std::size_t bucket = 0; bucket < last.buckets(); ++bucket) {
    if (last.count(bucket) > fair) return true;
  }
  return static_cast<double>(records_) < tuning::max_sorted_fan_in * static_cast<double>(estimated_keys());
}

// Sorting takes a large bucket a run at a time, but a table and its scratch memory take it whole.
bool Router::tables_fit(const Wave& wave) const {
  if (config_.shape.combines && !config_.options.sorted) return true;  // Hot keys fold, and hashes spread.
  for (std::size_t bucket = 0; bucket < wave.buckets(); ++bucket) {
    const std::size_t scratch =
        wave.count(bucket) * tuning::scratch_bytes_per_record + wave.bytes(bucket) * tuning::scratch_copies;
    if (scratch > config_.options.memory / 2 / config_.width) return false;
  }
  return true;
}

std::shared_ptr<Wave> Router::share(std::unique_ptr<Wave> wave) {
  ++*live_waves_;
  return {wave.release(), [live = live_waves_](const Wave* ended) {
            std::default_delete<const Wave>{}(ended);
            --*live;
          }};
}

Grouping Router::grouping(const PairCounts& pairs) const {
  const bool early_tables_did_most = next_ && next_->layout().of_runs
                                         ? 2 * pairs.hashed > pairs.all
                                         : given_runs_ == 0 && pairs.hashed > tuning::min_reduction * records_;
  return sorted_ && !early_tables_did_most ? Grouping::sort : Grouping::hash;
}

}  // namespace octad::detail
