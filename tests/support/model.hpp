// The serial model that jobs are checked against: a std::map from each key to its values, in input order.
#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "support/setups.hpp"

namespace octad::test {

template <class T>
T owned(const T& value) {
  return value;
}
inline std::string owned(std::string_view text) { return std::string(text); }
template <class A, class B>
auto owned(const std::pair<A, B>& pair) {
  return std::pair(owned(pair.first), owned(pair.second));
}

template <class T>
using Owned = decltype(owned(std::declval<T>()));

template <class Job>
auto groups_of(const Job& job, const auto& items) {
  std::map<Owned<typename Job::Key>, std::vector<Owned<typename Job::Value>>> groups;
  // Constexpr only so that nvcc lets an OCTAD_FN `map` call it.
  auto emit = [&](const typename Job::Key& key, const typename Job::Value& value) constexpr {
    groups[owned(key)].push_back(owned(value));
  };
  for (const auto& item : items) job.map(item, emit);
  return groups;
}

template <class Key, class Value>
auto pairs_of(const Result<Key, Value>& result) {
  std::vector<std::pair<Owned<Key>, Owned<Value>>> pairs;
  for (const auto& [key, value] : result) pairs.emplace_back(owned(key), owned(value));
  return pairs;
}

/// `expect(values, out)` calls `out` with what one key should give.
template <class Job>
void check_pairs(const Setup& setup, const Job& job, const auto& items, auto actual, const Stats& stats, auto expect) {
  decltype(actual) expected;
  std::size_t emitted = 0;
  for (const auto& group : groups_of(job, items)) {
    emitted += group.second.size();
    expect(group.second, [&](auto value) { expected.emplace_back(group.first, std::move(value)); });
  }

  if (setup.options.sorted) {
    CHECK(std::ranges::is_sorted(actual, {}, [](const auto& pair) -> const auto& { return pair.first; }));
  }
  if (!setup.options.sorted || !setup.options.stable) {
    std::ranges::sort(actual);
    std::ranges::sort(expected);
  }
  CHECK((actual == expected));
  CHECK(stats.pairs == emitted);
}

/// Runs `job`, and checks its result against the model.
template <class Job>
void check_against_model(Setup& setup, const Job& job, const auto& items, auto expect) {
  const auto result = run(setup.runtime, job, items, setup.options);
  auto actual = pairs_of(result);
  CHECK(result.size() == actual.size());
  check_pairs(setup, job, items, std::move(actual), result.stats(), expect);
}

}  // namespace octad::test
