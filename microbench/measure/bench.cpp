#include "measure/bench.hpp"

#include <algorithm>
#include <octad/octad.hpp>

#include "jobs/runner/devices.hpp"
#include "runtime/engine.hpp"
#include "synthetic/calibration.hpp"

namespace octad::microbench {
namespace {

/// A point's first run is discarded as a warm-up of the slab allocator and the caches, unless it takes at least this
/// many seconds.
constexpr double longest_warm_up = 2;

auto job_for(const Workload& workload) {
  SyntheticJob job;
  job.groups = workload.data.groups();
  job.map_rounds = rounds_for(workload.map_intensity);
  job.reduce_rounds = rounds_for(workload.reduce_intensity);
  return apps::on_devices(job, workload.opencl);
}

Measurement summary_of(std::vector<Measurement> runs) {
  std::ranges::sort(runs, {}, [](const Measurement& run) { return run.stats.seconds; });
  Measurement median = runs[(runs.size() - 1) / 2];
  median.least_seconds = runs.front().stats.seconds;
  median.most_seconds = runs.back().stats.seconds;
  median.repeats = static_cast<unsigned>(runs.size());
  median.verified = std::ranges::all_of(runs, &Measurement::verified);
  return median;
}

bool share_runtime(const RuntimeOptions& a, const RuntimeOptions& b) {
  return a.workers == b.workers && a.local_store == b.local_store;
}

}  // namespace

void Bench::measure(std::span<Study> studies) {
  for (const Study& study : studies) {
    runs_due_ += study.points.size() * repeats_;
    for (const Point& point : study.points) {
      const RunOptions& options = point.workload.settings.run;
      if (options.backend != Backend::automatic) engine_of(runtime_for(point.workload)).require(options.backend);
    }
  }
  for (Study& study : studies) {
    for (auto first = study.points.begin(); first != study.points.end();) {
      const Workload& like = first->workload;
      const auto last = std::find_if(first, study.points.end(), [&](const Point& point) {
        return point.workload.data != like.data ||
               !share_runtime(point.workload.settings.runtime, like.settings.runtime);
      });
      measure_in_turn({std::exchange(first, last), last});
    }
  }
  bar_.wipe();
}

// The points take turns, so that a noisy spell slows them alike.
void Bench::measure_in_turn(std::span<Point> points) {
  std::vector<std::vector<Measurement>> runs(points.size());
  std::vector<bool> warm_up_verified(points.size());
  for (unsigned round = 0; round <= repeats_; ++round) {
    for (std::size_t i = 0; i < points.size(); ++i) {
      if (runs[i].size() == repeats_) continue;
      Measurement run = run_once(points[i].workload);
      if (round == 0) warm_up_verified[i] = run.verified;
      if (round == 0 && run.stats.seconds < longest_warm_up) continue;
      runs[i].push_back(std::move(run));
      bar_.show(static_cast<double>(++runs_done_) / static_cast<double>(runs_due_));
    }
  }
  for (std::size_t i = 0; i < points.size(); ++i) {
    Measurement& measured = points[i].measured = summary_of(std::move(runs[i]));
    measured.verified = measured.verified && warm_up_verified[i];
    measured.map_alone_seconds = map_alone_seconds(points[i].workload);
  }
}

Measurement Bench::run_once(const Workload& workload) {
  const DataSet& data = data_for(workload);
  const auto result = run(runtime_for(workload), job_for(workload), data.records, workload.settings.run);
  Digest digest;
  for (const auto& [key, value] : result) digest.add(key, value);
  return {.stats = result.stats(),
          .trace = result.trace(),
          .checksum = digest.checksum,
          .verified = digest == data.expected && result.stats().pairs == data.shape.pairs()};
}

// Times map with its emitting switched off. If map computes much, a sixteenth of the input is timed and the result is
// scaled up.
double Bench::map_alone_seconds(const Workload& workload) {
  const std::span records = data_for(workload).records;
  const std::span sample = records.first(workload.map_intensity < 1 ? records.size() : records.size() / 16 + 1);
  auto silent = job_for(workload);
  silent.pair_mask = 0;
  const Stats stats = run(runtime_for(workload), silent, sample, {.backend = Backend::cpu}).stats();
  const double scale = static_cast<double>(records.size()) / static_cast<double>(sample.size());
  return scale * stats.seconds * stats.workers * stats.breakdown.map;
}

Runtime& Bench::runtime_for(const Workload& workload) {
  if (!runtime_ || !share_runtime(runtime_options_, workload.settings.runtime)) {
    runtime_.emplace(runtime_options_ = workload.settings.runtime);
  }
  engine_of(*runtime_).tuning().merge_order = workload.merge_order;
  return *runtime_;
}

const DataSet& Bench::data_for(const Workload& workload) {
  return data_ && data_->shape == workload.data ? *data_ : data_.emplace(workload.data);
}

}  // namespace octad::microbench
