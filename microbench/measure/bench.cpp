#include "measure/bench.hpp"

#include <algorithm>
#include <numeric>
#include <octad/octad.hpp>
#include <random>

#include "jobs/runner/devices.hpp"
#include "runtime/engine.hpp"
#include "synthetic/calibration.hpp"

namespace octad::microbench {
namespace {

/// A point's first run is discarded as a warm-up of the slab allocator and the caches, unless it takes at least this
/// many seconds.
constexpr double longest_warm_up = 2;

SyntheticJob job_for(const Workload& workload) {
  SyntheticJob job;
  job.groups = workload.data.groups();
  job.map_rounds = rounds_for(workload.map_intensity);
  job.reduce_rounds = rounds_for(workload.reduce_intensity);
  job.multiplier = workload.data.key_multiplier();
  return job;
}

// Each step of Newton's iteration doubles the bits that are right, and an odd number is its own inverse in the lowest
// three.
std::uint64_t inverse_of(std::uint64_t odd) {
  std::uint64_t inverse = odd;
  for (int step = 0; step < 5; ++step) inverse *= 2 - odd * inverse;
  return inverse;
}

std::pair<Stats, Trace> run_job(Runtime& runtime, const Workload& workload, const SyntheticJob& job,
                                std::span<const Record> records, const RunOptions& options, Digest& digest) {
  if (!workload.is_portable()) {
    const auto add = [&, inverse = inverse_of(job.multiplier)](std::uint64_t word, std::uint64_t total) {
      digest.add({word, word * inverse}, total);
    };
    return run_form(workload.job, {runtime, job, workload.data.pairs_in_row(), records, options, add});
  }
  const auto result = run(runtime, apps::on_devices(job, workload.opencl), records, options);
  for (const auto& [key, value] : result) digest.add(key, value);
  return {result.stats(), result.trace()};
}

Measurement summary_of(std::vector<Measurement> runs) {
  std::ranges::sort(runs, {}, [](const Measurement& run) { return run.stats.seconds; });
  Measurement median = runs[(runs.size() - 1) / 2];
  median.least_seconds = runs.front().stats.seconds;
  median.most_seconds = runs.back().stats.seconds;
  median.low_seconds = runs[runs.size() / 10].stats.seconds;
  median.high_seconds = runs[runs.size() - 1 - runs.size() / 10].stats.seconds;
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

// The points take turns, so that a noisy spell slows them alike. They go in a new order in each round, since each
// leaves the caches and the allocator in its own state.
void Bench::measure_in_turn(std::span<Point> points) {
  std::vector<std::vector<Measurement>> runs(points.size());
  std::vector<bool> warm_up_verified(points.size());
  std::vector<std::size_t> order(points.size());
  std::iota(order.begin(), order.end(), 0);
  std::minstd_rand random(repeats_);
  for (unsigned round = 0; round <= repeats_; ++round) {
    if (round != 0) std::ranges::shuffle(order, random);
    for (const std::size_t i : order) {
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
  Digest digest;
  const auto [stats, trace] =
      run_job(runtime_for(workload), workload, job_for(workload), data.records, workload.settings.run, digest);
  return {.stats = stats,
          .trace = trace,
          .checksum = digest.checksum,
          .verified = digest == data.expected && stats.pairs == data.shape.pairs()};
}

// Times map with its emitting switched off. If map computes much, a sixteenth of the input is timed and the result is
// scaled up.
double Bench::map_alone_seconds(const Workload& workload) {
  const std::span records = data_for(workload).records;
  const std::span sample = records.first(workload.map_intensity < 1 ? records.size() : records.size() / 16 + 1);
  SyntheticJob silent = job_for(workload);
  silent.pair_mask = 0;
  Digest nothing;
  const Stats stats =
      run_job(runtime_for(workload), workload, silent, sample, {.backend = Backend::cpu}, nothing).first;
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
