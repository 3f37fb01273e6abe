#include "synthetic/calibration.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "synthetic/synthetic_job.hpp"
#include "timing/stopwatch.hpp"

namespace octad::microbench {
namespace {

constexpr int trials = 9;
constexpr std::uint64_t steps_in_trial = 1 << 17;

void hide_from_optimizer(std::uint64_t& value) { asm volatile("" : "+r"(value)); }

// The time is taken over many records, because in a job the processor overlaps the end of one record's chain of
// multiplications with the start of the next.
double cycles_per_record(std::uint64_t rounds) {
  SyntheticJob job;
  hide_from_optimizer(job.multiplier);
  const std::uint64_t records = steps_in_trial / rounds + 1;
  const double seconds = least_seconds(trials, [&] {
    for (std::uint64_t record = 0; record < records; ++record) {
      std::uint64_t outcome = SyntheticJob::compute(record, rounds, job.multiplier);
      hide_from_optimizer(outcome);
    }
  });
  return seconds * cycles_per_second() / static_cast<double>(records);
}

std::uint64_t calibrate(double cycles) {
  constexpr int refinements = 4;
  double rounds = 1024;
  for (int i = 0; i < refinements; ++i) {
    const double tried = std::clamp<double>(std::round(rounds), 1, steps_in_trial);
    rounds = tried * cycles / cycles_per_record(static_cast<std::uint64_t>(tried));
  }
  return static_cast<std::uint64_t>(std::llround(rounds));
}

}  // namespace

double cycles_per_second() {
  constexpr std::uint64_t chain = 16;
  static const double rate = chain * steps_in_trial / least_seconds(4 * trials, [] {
                               std::uint64_t sum = 1;
                               for (std::uint64_t step = 0; step < steps_in_trial; ++step) {
#pragma GCC unroll 16
                                 for (std::uint64_t i = 0; i < chain; ++i) hide_from_optimizer(sum += step);
                               }
                             });
  return rate;
}

std::uint64_t rounds_for(double intensity) {
  static std::map<double, std::uint64_t> known{{0, 0}};
  if (!known.contains(intensity)) known[intensity] = calibrate(intensity * sizeof(Record));
  return known[intensity];
}

}  // namespace octad::microbench
