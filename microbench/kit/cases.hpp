// What is timed at each number of cores.
#pragma once

#include <string>
#include <vector>

#include "kit/inputs.hpp"

namespace octad::microbench::kit {

struct Case {
  std::string family;
  std::string name;
  std::string kind;  ///< Its name in the contenders' programs.
  Input input;
  std::vector<std::string> peers{};
  std::vector<std::string> options{};  ///< Those of the `octad` command.

  /// A command is timed from outside, from file to file. The other contenders report their own times.
  [[nodiscard]] bool is_command() const { return family == "commands"; }
};

/// Only the peers that can be the fastest are here, since the others would use up the time.
inline std::vector<Case> all_cases() {
  using enum Input::Form;
  constexpr std::uint64_t million = 1'000'000;
  const std::string local = "tbb+absl";
  const std::string partitioned = "tbb+absl-partitioned";
  const Input distinct{records, 16 * million, UINT64_MAX};
  const Input addresses{urls, 10 * million, 10 * million, true};
  const std::vector<std::string> query{"-k", "k", "-a", "count,min:x,max:x,mean:x,sum:n"};
  return {
      {"sums", "sum-100", "sum", {records, 32 * million, 100}, {local}},
      {"sums", "sum-100k", "sum", {records, 32 * million, 100'000}, {local, partitioned}},
      {"sums", "sum-10m", "sum", {records, 32 * million, 10 * million}, {partitioned}},
      {"sums", "sum-zipf", "sum", {records, 32 * million, 10 * million, true}, {partitioned}},
      {"sorts", "sort-u64", "sort-u64", distinct, {"ips4o"}},
      {"sorts", "sort-rows", "sort-rows", distinct, {"ips4o"}},
      {"tasks", "units", "units", {count, 4 * million}, {"tbb", "openmp"}},
      {"tasks", "launch", "launch", {count, 20'000}, {"tbb", "openmp"}},
      {"tasks", "fib", "fib", {count, 3'500'000}, {"tbb"}},
      {"tasks", "queens", "queens", {count, 4'700'000}, {"tbb"}},
      {"tasks", "wavefront", "wavefront", {count, 490'000}, {"tbb"}},
      {"commands", "wordcount", "wordcount", {words, 40 * million, 200'000, true}, {local}},
      {"commands", "count", "count", addresses, {local}},
      {"commands", "sort-lines", "sort", addresses},
      {"commands", "groupby-400", "groupby", {table, 16 * million, 400}, {}, query},
      {"commands", "groupby-2m", "groupby", {table, 8 * million, 2 * million}, {}, query},
  };
}

}  // namespace octad::microbench::kit
