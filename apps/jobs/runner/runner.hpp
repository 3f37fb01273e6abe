#pragma once

#include <algorithm>
#include <chrono>
#include <octad/cluster.hpp>
#include <string>
#include <string_view>
#include <utility>

#include "io/progress_bar.hpp"
#include "jobs/runner/job_log.hpp"

namespace octad::apps {

/// The order that a command needs its main job's result to have.
struct Order {
  bool sorted = false;
  bool stable = false;
};

/// Runs a command's jobs, and logs each run. One of them is the *main job*: it has the command's name, obeys the user's
/// options, and drives the progress bar. The others bring their own names and options.
class Runner {
 public:
  Runner(Cluster& cluster, const RunOptions& options, std::string command, bool shows_progress)
      : cluster_(cluster),
        options_(options),
        command_(std::move(command)),
        bar_(command_),
        shows_progress_(shows_progress && cluster.ranks() == 1 && bar_.enabled()) {}

  Cluster& cluster() { return cluster_; }
  [[nodiscard]] const RunOptions& options() const { return options_; }
  JobLog& log() { return log_; }
  /// The bound on memory that a job would get now.
  [[nodiscard]] std::size_t memory() const {
    return options_.memory != 0 ? options_.memory : cluster_.runtime().default_memory();
  }
  /// Takes what the command holds itself, if that is large, out of the `bound` that its jobs get.
  void set_aside(std::size_t bytes, std::size_t bound) {
    if (bytes > bound / 16) options_.memory = std::max(bound - std::min(bound, bytes), bound / 4);
  }

  /// Runs the main job. If a `consume` is given, which may print, it gets the front of the result in pieces, and only
  /// the rest is returned. On a cluster, rank 0 consumes the results of all ranks.
  template <class Job, class Input, class... Consume>
  auto run(const Job& job, Input input, Order order = {}, Consume... consume) {
    if (cluster_.ranks() != 1)
      return consumed(logged_as_main(octad::run(cluster_, job, std::move(input), options_for(order))), consume...);
    auto handle =
        submit(cluster_.runtime(), job, std::move(input), options_for(order), [this, consume](auto piece) mutable {
          bar_.make_way_for_output();
          consume(std::move(piece));
        }...);
    if (shows_progress_)
      handle.on_progress(std::chrono::milliseconds(100), [this](double fraction) { bar_.show(fraction); });
    auto result = handle.get();
    bar_.wipe();
    return logged_as_main(std::move(result));
  }

  /// Runs one step of a main job that is repeated. The bar shows the fraction that is `done` until `end_steps`.
  template <class Job, class Input>
  auto run_step(const Job& job, Input input, double done) {
    if (shows_progress_) bar_.show(done, "working");
    // A cluster cannot be used from inside a job, but its runtime can.
    if (cluster_.ranks() == 1)
      return logged_as_main(octad::run(cluster_.runtime(), job, std::move(input), options_for({})));
    return logged_as_main(octad::run(cluster_, job, std::move(input), options_for({})));
  }
  void end_steps() { bar_.wipe(); }
  /// Makes the main job's statistics those of all its runs, for a job whose runs each took a part of the input.
  void total_steps() {
    const auto job = std::ranges::find(log_.jobs, command_, &JobTotals::name);
    if (job != log_.jobs.end()) log_.main = job->stats;
  }

  /// Runs a job that reads an earlier job's result. It gets half of the memory, since that result may keep the other
  /// half. A `consume` works as in `run`.
  template <class Job, class Input>
  auto run_next(std::string_view name, const Job& job, Input input, RunOptions options, auto... consume) {
    options.memory = options_.memory / 2;
    if (cluster_.ranks() != 1) return consumed(run_on(cluster_, name, job, std::move(input), options), consume...);
    return run_on(cluster_.runtime(), name, job, std::move(input), options, consume...);
  }

  /// Runs any other job. `place` is the cluster, or its runtime for a job that each rank runs by itself.
  template <class Job, class Input>
  auto run_on(auto& place, std::string_view name, const Job& job, Input&& input, RunOptions options = {},
              auto... consume) {
    options.trace = options_.trace;
    auto result = octad::run(place, job, std::forward<Input>(input), options, consume...);
    log_.add(name, result.stats(), result.trace());
    return result;
  }

 private:
  [[nodiscard]] RunOptions options_for(Order order) const {
    RunOptions options = options_;
    options.sorted = order.sorted;
    options.stable = order.stable;
    return options;
  }

  auto logged_as_main(auto result) {
    log_.main = result.stats();
    log_.add(command_, result.stats(), result.trace());
    return result;
  }

  static auto consumed(auto result) { return result; }
  auto consumed(auto result, auto consume) {
    gather(cluster_, result, consume);
    return decltype(result){};
  }

  Cluster& cluster_;
  RunOptions options_;
  std::string command_;
  ProgressBar bar_;
  bool shows_progress_;
  JobLog log_;
};

}  // namespace octad::apps
