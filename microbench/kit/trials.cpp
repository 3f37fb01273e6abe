#include "kit/trials.hpp"

#include <fmt/format.h>
#include <sched.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <octad/error.hpp>
#include <ranges>
#include <sstream>

#include "cpu/topology.hpp"
#include "os/process.hpp"

namespace octad::microbench::kit {
namespace {

using detail::Clock;
using detail::Instant;

constexpr int most_rounds = 5;

double seconds_in(detail::Duration time) { return std::chrono::duration<double>(time).count(); }

}  // namespace

std::optional<double> Outcome::seconds(const std::string& contender, unsigned cores) const {
  if (!samples.contains(contender) || !samples.at(contender).contains(cores)) return {};
  std::vector<double> times = samples.at(contender).at(cores);
  std::ranges::sort(times);
  return (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2;
}

Trials::Trials(std::filesystem::path programs, Instant end) : programs_(std::move(programs)), end_(end) {
  const detail::Topology topology(detail::HwlocHandle(), {});
  for (const auto& cpu : topology.cpus()) cpus_.push_back(cpu.number);
  for (unsigned cores = 1; cores < cpus_.size(); cores *= 2) core_counts_.push_back(cores);
  core_counts_.push_back(static_cast<unsigned>(cpus_.size()));
}

Outcome Trials::measure(const Case& chosen, Instant aim) const {
  Outcome outcome{chosen};
  if (Clock::now() >= end_) return outcome;
  const std::filesystem::path path = std::filesystem::temp_directory_path() / fmt::format("octad-input-{}", getpid());
  try {
    if (chosen.input.form == Input::Form::count) {
      run_rounds(outcome, std::to_string(chosen.input.size), aim);
    } else {
      std::ofstream file(path, std::ios::binary);
      write(chosen.input, file);
      if (!file) throw Error("cannot write " + path.string());
      run_rounds(outcome, path, aim);
    }
  } catch (const Error& error) {
    outcome.failure = error.what();
  }
  std::filesystem::remove(path);
  return outcome;
}

// The most cores go first, since they are the quickest to time and the most wanted.
void Trials::run_rounds(Outcome& outcome, const std::string& input, Instant aim) const {
  std::vector<std::string> contenders{own_name};
  contenders.insert(contenders.end(), outcome.of.peers.begin(), outcome.of.peers.end());
  std::optional<std::size_t> answer;
  for (int round = 0; round < most_rounds; ++round) {
    const Instant start = Clock::now();
    for (const auto cores : core_counts_ | std::views::reverse) {
      confine_to(cores);
      for (const std::string& contender : contenders) {
        const Trial trial = run(outcome.of, contender, input);
        if (trial.answer != answer.value_or(trial.answer))
          throw Error(fmt::format("the answer of {} on {} cores differs from octad's first", contender, cores));
        answer = trial.answer;
        outcome.samples[contender][cores].push_back(trial.seconds);
      }
    }
    if (Clock::now() + (Clock::now() - start) > aim) return;
  }
}

Trials::Trial Trials::run(const Case& chosen, const std::string& contender, const std::string& input) const {
  // A limit of 0 would mean none.
  const std::string limit = std::to_string(std::max(seconds_in(end_ - Clock::now()), 0.001));
  std::vector<std::string> command{"/usr/bin/env", "timeout", "-s", "KILL", limit};
  if (contender != own_name) {
    command.insert(command.end(), {programs_ / "octad-peer-side", chosen.kind, contender, input});
  } else {
    command.insert(command.end(), {programs_ / (chosen.is_command() ? "octad" : "octad-own-side"), chosen.kind, input});
    command.insert(command.end(), chosen.options.begin(), chosen.options.end());
    if (chosen.is_command()) command.insert(command.end(), {"--backend", "cpu"});
  }
  const detail::MemoryFile nothing;
  const detail::MemoryFile output;
  const detail::MemoryFile errors;
  const Instant start = Clock::now();
  const bool succeeded = detail::run_process(command, std::array{&nothing, &output, &errors});
  const double seconds = seconds_in(Clock::now() - start);
  if (!succeeded) throw Error(Clock::now() >= end_ ? "the time ran out" : contender + " failed: " + errors.contents());
  if (chosen.is_command()) return {seconds, std::hash<std::string>{}(output.contents())};
  Trial trial;
  if (!(std::istringstream(output.contents()) >> trial.seconds >> trial.answer))
    throw Error(contender + " gave no time");
  return trial;
}

// Every contender sizes its pool of threads by the CPUs that it inherits.
void Trials::confine_to(unsigned cores) const {
  std::vector<cpu_set_t> sets(std::ranges::max(cpus_) / CPU_SETSIZE + 1);
  const std::size_t bytes = sets.size() * sizeof(cpu_set_t);
  for (unsigned core = 0; core < cores; ++core) CPU_SET_S(cpus_[core], bytes, sets.data());
  if (sched_setaffinity(0, bytes, sets.data()) != 0) detail::throw_errno("choosing the CPUs");
}

}  // namespace octad::microbench::kit
