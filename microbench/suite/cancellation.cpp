#include "suite/cancellation.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <octad/octad.hpp>
#include <optional>
#include <random>
#include <thread>

namespace octad::microbench {
namespace {

constexpr std::size_t cancelled_numbers = std::size_t{32} << 20;
constexpr int moments = 16;

using Numbers = std::vector<std::uint64_t>;
using LongCall = std::function<void(Runtime&, Numbers&)>;

/// Starts the call, cancels it after `delay`, and returns the seconds from then until it ends. With no delay, it
/// returns the seconds of the whole call.
double seconds_to_end(Runtime& runtime, const LongCall& call, Numbers numbers, std::optional<double> delay) {
  Handle<void> task = spawn(runtime, [&] { call(runtime, numbers); });
  if (delay) std::this_thread::sleep_for(std::chrono::duration<double>(*delay));
  const auto start = std::chrono::steady_clock::now();
  if (delay) task.cancel();
  try {
    task.get();
  } catch (const Cancelled&) {  // A call that finished first throws nothing, and that is fine too.
  }
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void time_cancellation(benchmark::State& state, const LongCall& call) {
  Runtime runtime;
  Numbers numbers(cancelled_numbers);
  std::ranges::generate(numbers, std::mt19937_64(1));
  const double whole = seconds_to_end(runtime, call, numbers, {});
  double worst = 0;
  for (double moment = 0.5; state.KeepRunning(); ++moment) {
    const double seconds = seconds_to_end(runtime, call, numbers, whole * moment / moments);
    state.SetIterationTime(seconds);
    worst = std::max(worst, seconds);
  }
  state.counters["whole_ms"] = whole * 1e3;
  state.counters["worst_ms"] = worst * 1e3;
}

void register_call(const std::string& name, const LongCall& call) {
  benchmark::RegisterBenchmark(("cancellation/" + name).c_str(), time_cancellation, call)
      ->Iterations(moments)
      ->UseManualTime()
      ->Unit(benchmark::kMillisecond);
}

void register_job(const std::string& name, auto job) {
  constexpr std::size_t little = std::size_t{64} << 20;
  for (const auto& [way, options] : {std::pair<const char*, RunOptions>("/hash", {.grouping = Grouping::hash}),
                                     {"/sort", {.grouping = Grouping::sort, .sorted = true}},
                                     {"/spilled", {.sorted = true, .memory = little}}}) {
    register_call(name + way,
                  [job, chosen = options](Runtime& runtime, Numbers& numbers) { run(runtime, job, numbers, chosen); });
  }
}

}  // namespace

void register_cancellation() {
  const auto distinct = [](std::uint64_t number, auto& emit) { emit(number, 1); };
  const auto one_hot = [](std::uint64_t number, auto& emit) { emit(number % 2 == 0 ? 0 : number, 1); };
  const auto count = [](std::uint64_t /*key*/, auto ones) { return ones.size(); };
  register_job("combine", map_reduce<std::uint64_t, std::uint64_t>(distinct, std::plus{}));
  register_job("hot_reduce", map_group<std::uint64_t, char>(one_hot, count));
  register_call("range/less", [](Runtime& runtime, Numbers& numbers) { sort(runtime, numbers); });
  register_call("range/lambda", [](Runtime& runtime, Numbers& numbers) {
    sort(runtime, numbers, [](std::uint64_t a, std::uint64_t b) { return a < b; });
  });
}

}  // namespace octad::microbench
