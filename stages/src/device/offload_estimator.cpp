#include "device/offload_estimator.hpp"

#include <algorithm>

#include "device/stream_tuning.hpp"

namespace octad::detail {

MapSink& OffloadEstimator::watch(MapSink& worker) {
  if (!is_undecided_) return worker;
  if (start_ == Instant{}) start_ = Clock::now();
  worker_ = &worker;
  return job_is_long() ? *this : worker;
}

bool OffloadEstimator::job_is_long() const {
  const Duration spent = Clock::now() - start_;
  const Duration worthwhile = config_.tuning.device_start_time;
  const double done = progress_.mapped();
  // A pipe's length is unknown, so the best guess is that it will last as long again.
  if (done == 0) return spent >= worthwhile;
  return spent >= worthwhile / 16 && spent * (1 - done) >= worthwhile * done;
}

void OffloadEstimator::map(std::size_t feed, std::uint64_t position, const InputRange& range, Unit& unit) {
  const Instant start = Clock::now();
  worker_->map(feed, position, range, unit);
  const Instant mapped = Clock::now();
  memory_ = unit.memory();
  strings.clear();
  program_.stage(feed, range, *this);
  gains_.push_back(static_cast<double>((mapped - start).count()) /
                   static_cast<double>((Clock::now() - mapped).count() + 1));
}

bool OffloadEstimator::should_join() {
  if (!is_undecided_ || gains_.size() < tuning::estimator_samples) return false;
  is_undecided_ = false;
  staged_ = {};
  std::ranges::sort(gains_);
  return gains_[gains_.size() / 2] >= config_.tuning.device_gain;
}

}  // namespace octad::detail
