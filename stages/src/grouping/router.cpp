#include "grouping/router.hpp"

#include <algorithm>
#include <utility>

#include "grouping/tuning.hpp"
#include "job/tuning.hpp"
#include "partition/tuning.hpp"

namespace octad::detail {

Router::Router(JobContext& context, Collector& collector)
    : context_(context),
      collector_(collector),
      reduce_(context, collector),
      merge_sort_(context, reduce_),
      quick_sort_(context, merge_sort_, collector),
      hash_reduce_(context, collector, [this](UnitId folds, Unit& unit) { fold_ended(folds, unit); }) {}

void Router::open(const Classifier& classifier) {
  context_.classifier = &classifier;
  collector_.expect(classifier.buckets());
  wave_ = std::make_unique<Wave>(classifier.buckets(), context_.shape);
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

void Router::update(Forecast& forecast) {
  const std::lock_guard lock(mutex_);
  if (!wave_ || wave_->bytes() < tuning::forecast_blocks * context_.tuning.block_bytes) return;
  if (context_.classifier->trivial()) return;
  forecast.classifier = context_.classifier;
  forecast.starts = wave_->starts();
  forecast.keys = keys_;
}

void Router::add_run(SortedRun run, Unit& unit) {
  const std::lock_guard lock(mutex_);
  if (given_runs_ == 0) merge_sort_.open(1);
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
  // A stable job waits for the end, since blocks arrive out of order.
  if (folding_ || (context_.options.stable && !closed_)) return;
  sorted_ = (closed_ || context_.options.grouping == Grouping::sort) && should_sort();
  if (sorted_ && (closed_ || fills_runs())) {
    quick_sort_.start(cut_wave(), unit);
  } else if (!sorted_ && (closed_ || worth_folding())) {
    folded_ = folding_ = true;
    hash_reduce_.start(cut_wave(), distinct_keys(), unit);
  }
}

std::size_t Router::distinct_keys() const { return sketched_ ? std::min(keys_.estimate(), records_) : records_; }

// At three quarters, chance rarely takes a bucket past one run.
bool Router::fills_runs() const {
  const std::size_t run = context_.records_in_run(wave_->count(), wave_->bytes());
  return 4 * wave_->count() >= 3 * run * wave_->buckets() ||
         (context_.shape.combines && wave_->bytes() >= context_.tuning.fold_bytes);
}

bool Router::worth_folding() const {
  if (!context_.shape.combines || wave_->bytes() < context_.tuning.fold_bytes) return false;
  const std::size_t keys = distinct_keys();
  const std::size_t record_bytes = wave_->bytes() / std::max<std::size_t>(wave_->count(), 1);
  const std::size_t folded_bytes = keys * std::max(record_bytes, context_.shape.record.size);
  if (wave_->bytes() + (folded_ ? folded_bytes : 0) < tuning::wide_fold_reduction * folded_bytes) return false;
  return record_bytes >= cache_line || wave_->count() + (folded_ ? keys : 0) >= tuning::fold_reduction * keys;
}

// Only sorted output can make sorting the cheaper way: then it is, unless tables first leave far fewer keys to sort.
bool Router::should_sort() const {
  const RunOptions& options = context_.options;
  if (context_.shape.map_only() && !options.sorted) return false;
  if (!folded_ && !tables_fit()) return true;
  if (options.grouping != Grouping::automatic) return options.grouping == Grouping::sort;
  if (!options.sorted || folded_) return false;
  // The ranges missed, and a table's keys are sorted by one worker.
  const std::size_t fair =
      std::max(tuning::hot_bucket_factor * records_ / wave_->buckets(), records_ / context_.job.width() / 2);
  for (std::size_t bucket = 0; bucket < wave_->buckets(); ++bucket) {
    if (wave_->count(bucket) > fair) return true;
  }
  return records_ < tuning::min_reduction * distinct_keys();
}

// Sorting takes a large bucket a run at a time, but a table and its scratch memory take it whole.
bool Router::tables_fit() const {
  if (context_.shape.combines && !context_.options.sorted) return true;  // A hot key is folded, and hashes are even.
  for (std::size_t bucket = 0; bucket < wave_->buckets(); ++bucket) {
    const std::size_t scratch =
        wave_->count(bucket) * tuning::scratch_bytes_per_record + wave_->bytes(bucket) * tuning::scratch_copies;
    if (scratch > context_.options.memory / 2 / context_.job.width()) return false;
  }
  return true;
}

std::shared_ptr<Wave> Router::cut_wave() {
  auto next = closed_ ? nullptr : std::make_unique<Wave>(wave_->buckets(), context_.shape);
  wave_->seal(closed_, context_.job.recorder(), {map_end_, last_folds_});
  ++waiting_waves_;
  return {std::exchange(wave_, std::move(next)).release(), [this](const Wave* wave) {
            std::default_delete<const Wave>{}(wave);
            --waiting_waves_;
          }};
}

Grouping Router::grouping(std::size_t pairs) const {
  const bool early_tables_did_most = given_runs_ == 0 && pairs > tuning::min_reduction * records_;
  return sorted_ && !early_tables_did_most ? Grouping::sort : Grouping::hash;
}

}  // namespace octad::detail
