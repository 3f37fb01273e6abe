// Times the jobs of the Cell paper's six apps beside plain serial code, on data in memory, and checks that they agree.
// Usage: octad-app-bench [SIZE [WORKERS...]]   SIZE scales the data, and is 100 by default.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <functional>
#include <random>

#include "apps/serial.hpp"
#include "cli/options.hpp"
#include "cli/program.hpp"
#include "jobs/ep.hpp"
#include "jobs/histogram.hpp"
#include "jobs/numeric/clustering.hpp"
#include "jobs/numeric/regression.hpp"
#include "jobs/sort_integers.hpp"
#include "jobs/wordcount.hpp"
#include "timing/stopwatch.hpp"

namespace octad::microbench {
namespace {

using apps::Matrix;
using apps::Runner;

class Contest {
 public:
  explicit Contest(const std::vector<unsigned>& workers) {
    fmt::print("{:<10} {:>9}", "app", "serial");
    for (const unsigned count : workers) {
      runners_.emplace_back(machines_.emplace_back(RuntimeOptions{.workers = count}),
                            RunOptions{.backend = Backend::cpu}, "", false);
      fmt::print("  {:>9} worker{}", count, count == 1 ? " " : "s");
    }
    fmt::print("\n");
  }

  // The serial code and the runners take turns, so that a noisy spell slows them alike.
  void hold(std::string_view app, const std::function<double()>& serial, const std::function<double(Runner&)>& ours) {
    constexpr std::size_t rounds = 7;
    std::vector<std::array<double, rounds>> seconds(1 + runners_.size());
    for (std::size_t round = 0; round < rounds; ++round) {
      double expected = 0;
      seconds[0][round] = least_seconds(1, [&] { expected = serial(); });
      for (std::size_t runner = 0; runner < runners_.size(); ++runner) {
        double answer = 0;
        seconds[1 + runner][round] = least_seconds(1, [&] { answer = ours(runners_[runner]); });
        if (!(std::abs(answer / expected - 1) < 1e-8))
          throw Error(fmt::format("{}: {} is not the serial code's {}", app, answer, expected));
      }
    }
    for (auto& times : seconds) std::ranges::sort(times);
    fmt::print("{:<10} {:>6.1f} ms", app, 1e3 * seconds[0][rounds / 2]);
    for (const auto& times : std::span(seconds).subspan(1))
      fmt::print("  {:>7.1f} ms {:>5.2f}x", 1e3 * times[rounds / 2], seconds[0][rounds / 2] / times[rounds / 2]);
    fmt::print("\n");
  }

 private:
  std::deque<Cluster> machines_;
  std::deque<Runner> runners_;
};

Matrix random_matrix(std::size_t rows, std::size_t columns, std::mt19937_64& random) {
  Matrix matrix{columns, std::vector<double>(rows * columns)};
  for (double& cell : matrix.cells) cell = std::ldexp(static_cast<double>(random()), -54);
  return matrix;
}

void time_histogram(Contest& contest, std::size_t size, std::mt19937_64& random) {
  apps::Pixels pixels(size * 333'333);
  for (apps::Pixel& pixel : pixels)
    pixel = {static_cast<std::uint8_t>(random()), static_cast<std::uint8_t>(random()),
             static_cast<std::uint8_t>(random())};
  contest.hold(
      "histogram", [&] { return serial::histogram(pixels); },
      [&](Runner& runner) {
        double answer = 0;
        for (const auto& [key, count] : runner.run(apps::Histogram{}, apps::Histogram::items_in(pixels)))
          answer += static_cast<double>(key * count);
        return answer;
      });
}

void time_kmeans(Contest& contest, std::size_t size, std::mt19937_64& random) {
  constexpr unsigned iterations = 20;
  const Matrix points = random_matrix(size * 1000, 3, random);
  const Matrix centres{3, {points.cells.begin(), points.cells.begin() + 300}};
  contest.hold(
      "kmeans", [&] { return serial::kmeans(points, centres, iterations); },
      [&](Runner& runner) {
        const Matrix found = apps::cluster(runner, points, centres, iterations).centres;
        return std::reduce(found.cells.begin(), found.cells.end());
      });
}

void time_linreg(Contest& contest, std::size_t size, std::mt19937_64& random) {
  Matrix points = random_matrix(size * 80'000, 2, random);
  for (std::size_t row = 0; row < points.rows(); ++row) points.row(row)[1] += 3 * points.row(row)[0];
  contest.hold(
      "linreg", [&] { return serial::linreg(points); },
      [&](Runner& runner) { return apps::fit_line(runner, points).slope; });
}

void time_wordcount(Contest& contest, std::size_t size, std::mt19937_64& random) {
  std::vector<Chunk> pieces;
  std::string text;
  while (text.size() < size * 300'000) {  // Words follow Zipf's law, and frequent ones are the shortest.
    const auto rank = static_cast<std::uint64_t>(std::pow(2e5, std::ldexp(static_cast<double>(random()), -64)));
    for (std::uint64_t rest = rank * rank; rest != 0; rest /= 26)
      text += static_cast<char>((rest < 26 ? 'A' : 'a') + static_cast<int>(rest % 26));
    text += random() % 12 == 0 ? ".\n" : " ";
  }
  for (std::string_view rest = text; !rest.empty(); rest.remove_prefix(pieces.back().bytes.size())) {
    pieces.push_back({rest.substr(0, rest.find('\n', std::size_t{64} * 1024))});
  }
  contest.hold(
      "wordcount", [&] { return serial::wordcount(text); },
      [&](Runner& runner) {
        apps::Decoder decoder;
        return static_cast<double>(runner.run(apps::WordCount{{}, &decoder}, std::span(pieces)).size());
      });
}

void time_ep(Contest& contest, std::size_t size, std::mt19937_64& /*random*/) {
  const std::size_t batches = size * 82;
  contest.hold(
      "ep", [&] { return serial::ep(batches * apps::GaussianPairs::batch_pairs); },
      [&](Runner& runner) { return runner.run(apps::GaussianPairs{}, indices(batches)).begin()->value.x.value(); });
}

void time_sort(Contest& contest, std::size_t size, std::mt19937_64& random) {
  std::vector<std::uint64_t> integers(size * 40'000);
  std::ranges::generate(integers, std::ref(random));
  contest.hold(
      "sort", [&] { return serial::sort(integers); },
      [&](Runner& runner) {
        const auto sorted = runner.run(apps::PortableIntegers{}, std::span(integers), {.sorted = true});
        const auto median = std::next(sorted.begin(), std::ssize(integers) / 2);
        return static_cast<double>(median->key);
      });
}

}  // namespace
}  // namespace octad::microbench

int main(int count, char** arguments) {
  using namespace octad::microbench;
  return octad::apps::run_program([&] {
    const std::size_t size = count > 1 ? octad::apps::parse_number(arguments[1], 1, 100'000) : 100;
    std::vector<unsigned> workers;
    for (int i = 2; i < count; ++i)
      workers.push_back(static_cast<unsigned>(octad::apps::parse_number(arguments[i], 1, 4096)));
    Contest contest(workers.empty() ? std::vector{1U, 2U} : workers);
    std::mt19937_64 random(size);
    for (const auto time : {time_histogram, time_kmeans, time_linreg, time_wordcount, time_ep, time_sort})
      time(contest, size, random);
    return 0;
  });
}
