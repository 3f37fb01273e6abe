#include "workload/data_set.hpp"

#include <doctest/doctest.h>

#include <cmath>

#include "measure/bench.hpp"

namespace octad::microbench {
namespace {

TEST_CASE("the synthetic job has the pairs and groups that its parameters ask for, and the serial result") {
  Bench bench(1);
  for (const double fan_out : {0.0, 0.01, 1.0, 2.5}) {
    for (const std::uint64_t fan_in : {1U, 7U, 1'000'000U}) {
      Workload workload = Workload().with("map-intensity", "1").with("reduce-intensity", "1");
      workload.data = {.input_size = 100'001, .fan_out = fan_out, .fan_in = fan_in};
      const Measurement run = bench.run_once(workload);
      const double pairs = std::floor(100'001 * fan_out / 16);
      CHECK(run.stats.pairs == pairs);
      CHECK(run.stats.groups == std::ceil(pairs / static_cast<double>(fan_in)));
      CHECK(run.verified);
      CHECK(bench.run_once(workload.with("skew", "1.1").with("grouping", "sort")).verified);
    }
  }
}

TEST_CASE("skewed keys follow Zipf's law") {
  for (const double exponent : {0.5, 1.0, 1.1, 3.0}) {
    const DataSet data({.input_size = 1'600'000, .fan_in = 1'000, .skew = exponent});
    std::vector<double> counts(100);
    for (const Record& record : data.records) ++counts.at(record.first_group);
    double weights = 0;
    for (int rank = 1; rank <= 100; ++rank) weights += std::pow(rank, -exponent);
    for (const unsigned rank : {1U, 2U, 10U, 100U}) {
      const double expected = 100'000 * std::pow(rank, -exponent) / weights;
      CHECK(std::abs(counts[rank - 1] - expected) < 5 * std::sqrt(expected) + 1);
    }
  }
}

TEST_CASE("a digest ignores order, and notices a value under the wrong key") {
  const auto digest = [](std::initializer_list<std::pair<std::uint64_t, std::uint64_t>> pairs) {
    Digest sum;
    for (const auto& [group, value] : pairs) sum.add({0, group}, value);
    return sum;
  };
  CHECK(digest({{1, 10}, {2, 20}}) == digest({{2, 20}, {1, 10}}));
  CHECK(digest({{1, 10}, {2, 20}}) != digest({{1, 20}, {2, 10}}));
}

}  // namespace
}  // namespace octad::microbench
