#include "suite/unlucky.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <ctime>
#include <functional>
#include <memory>
#include <octad/octad.hpp>
#include <random>

#include "suite/parts.hpp"

namespace octad::microbench {
namespace {

constexpr std::size_t unlucky_bytes = std::size_t{8} << 20;

/// How the keys are chosen and ordered. `fed_back` input is in the order of the result of an earlier run.
enum class KeyPattern { random, alike, hot_key, sorted, reversed, two_valued, fed_back };

/// Keys that are `alike` differ only in their high bits.
class NumberKeys {
 public:
  using Key = std::uint64_t;
  static constexpr std::string_view alike_name = "high_bits";

  static std::string name() { return "u64"; }

  explicit NumberKeys(bool alike) : keys(unlucky_bytes / sizeof(Key)) {
    std::mt19937_64 random(1);
    const int low_bits = std::countl_zero(keys.size() - 1);
    for (std::size_t i = 0; i < keys.size(); ++i) keys[i] = alike ? i << low_bits : random();
    std::ranges::shuffle(keys, random);
  }

  void lay_out() {}

  std::vector<Key> keys;
};

/// Keys that are `alike` differ only in their last 8 bytes.
template <std::size_t width>
class TextKeys {
 public:
  using Key = std::string_view;
  static constexpr std::string_view alike_name = "common_prefix";

  static std::string name() { return fmt::format("text{}", width); }

  explicit TextKeys(bool alike) : keys(unlucky_bytes / width), text_(unlucky_bytes, 'x') {
    std::minstd_rand random(1);
    for (std::size_t at = 0; at < text_.size(); ++at) {
      if (!alike || at % width >= width - 8) text_[at] = static_cast<char>('a' + random() % 26);
    }
    point_at_text();
  }

  /// Puts the bytes in the order of the keys, as they would be in a file.
  void lay_out() {
    std::string text;
    for (const Key key : keys) text += key;
    text_.swap(text);
    point_at_text();
  }

  std::vector<Key> keys;

 private:
  void point_at_text() {
    for (std::size_t i = 0; i < keys.size(); ++i) keys[i] = std::string_view(text_).substr(i * width, width);
  }

  std::string text_;
};

/// Runs a job or a sort, which may reorder `keys`. If `done` is given, it is then called with the result's keys, in the
/// result's order.
template <class Key>
using Work = std::function<void(Runtime&, std::vector<Key>& keys, const std::function<void(std::vector<Key>)>& done)>;

template <class Key>
Work<Key> job_work(auto job, RunOptions options) {
  return [=](Runtime& runtime, const std::vector<Key>& keys, const auto& done) {
    const auto result = run(runtime, job, keys, options);
    if (!done) return;
    std::vector<Key> in_order;
    for (const auto& pair : result) in_order.push_back(pair.key);
    done(std::move(in_order));
  };
}

template <class Keys>
void arrange(Keys& input, KeyPattern pattern, Runtime& runtime, const Work<typename Keys::Key>& work) {
  auto& keys = input.keys;
  std::minstd_rand random(2);
  const std::array two{keys[0], keys[1]};
  for (auto& key : keys) {
    if (pattern == KeyPattern::hot_key && random() % 2 == 0) key = two[0];
    if (pattern == KeyPattern::two_valued) key = two.at(random() % 2);
  }
  if (pattern == KeyPattern::sorted) std::ranges::sort(keys);
  if (pattern == KeyPattern::reversed) std::ranges::sort(keys, std::greater{});
  if (pattern != KeyPattern::fed_back) return input.lay_out();
  work(runtime, keys, [&](auto in_order) {
    keys = std::move(in_order);
    input.lay_out();
  });
}

/// The least times of several runs, which leave out whatever else the machine was doing.
struct BestTimes {
  template <class Key>
  double add(Runtime& runtime, const Work<Key>& work, std::vector<Key> keys) {
    const std::clock_t cpu_start = std::clock();
    const auto start = std::chrono::steady_clock::now();
    work(runtime, keys, {});
    const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    cpu = std::min(cpu, static_cast<double>(std::clock() - cpu_start));
    wall = std::min(wall, seconds);
    return seconds;
  }

  double wall = HUGE_VAL;
  double cpu = HUGE_VAL;
};

// The random baseline and the unlucky input take turns, so that a noisy spell slows them alike.
template <class Keys>
void time_unlucky(benchmark::State& state, KeyPattern pattern, const Work<typename Keys::Key>& work) {
  Runtime runtime;
  const Keys random(false);
  Keys unlucky(pattern == KeyPattern::alike);
  arrange(unlucky, pattern, runtime, work);
  BestTimes baseline;
  BestTimes times;
  baseline.add(runtime, work, random.keys);  // The first run also pays for the runtime's buffers.
  while (state.KeepRunning()) {
    state.SetIterationTime(times.add(runtime, work, unlucky.keys));
    baseline.add(runtime, work, random.keys);
  }
  state.counters["wall_ratio"] = times.wall / baseline.wall;
  state.counters["cpu_ratio"] = times.cpu / baseline.cpu;
  set_rates(state, unlucky_bytes, unlucky.keys.size());
}

template <class Keys>
void register_work(const std::string& name, const Work<typename Keys::Key>& work, bool every_pattern) {
  const std::array<std::string_view, 7> pattern_names{"random",   Keys::alike_name, "hot_key", "sorted",
                                                      "reversed", "two_valued",     "fed_back"};
  for (std::size_t pattern = 0; pattern < (every_pattern ? pattern_names.size() : 2); ++pattern) {
    benchmark::RegisterBenchmark(fmt::format("unlucky/{}/{}/{}", Keys::name(), name, pattern_names.at(pattern)).c_str(),
                                 time_unlucky<Keys>, static_cast<KeyPattern>(pattern), work)
        ->UseManualTime()
        ->Unit(benchmark::kMillisecond);
  }
}

template <class Key>
struct EmitOne {
  void operator()(const Key& key, auto& emit) const { emit(key, 1); }
};

template <class Key>
std::vector<std::pair<std::string, Work<Key>>> all_work() {
  using Count = std::uint64_t;
  const auto combining = map_reduce<Key, Count>(EmitOne<Key>{}, std::plus{});
  const auto reducing = map_group<Key, Count>(EmitOne<Key>{}, [](const Key&, auto ones) { return ones.size(); });
  std::vector<std::pair<std::string, Work<Key>>> all;
  for (const auto& [name, grouping] :
       {std::pair("hash", Grouping::hash), std::pair("sort", Grouping::sort), std::pair("auto", Grouping::automatic)}) {
    for (const bool sorted : {false, true}) {
      const RunOptions options{.grouping = grouping, .sorted = sorted};
      all.emplace_back(fmt::format("{}/combine{}", name, sorted ? "_sorted" : ""), job_work<Key>(combining, options));
      all.emplace_back(fmt::format("{}/reduce{}", name, sorted ? "_sorted" : ""), job_work<Key>(reducing, options));
    }
  }
  const auto add_sort = [&](const char* name, auto less) {
    all.emplace_back(name, [less](Runtime& runtime, std::vector<Key>& keys, const auto& done) {
      octad::sort(runtime, keys, less);
      if (done) done(keys);
    });
  };
  add_sort("range/less", std::less{});
  add_sort("range/lambda", [](const Key& a, const Key& b) { return a < b; });
  return all;
}

}  // namespace

void register_unlucky() {
  for (const auto& [name, work] : all_work<std::uint64_t>()) register_work<NumberKeys>(name, work, true);
  for (const auto& [name, work] : all_work<std::string_view>()) {
    register_work<TextKeys<32>>(name, work, true);
    register_work<TextKeys<256>>(name, work, false);
  }
}

}  // namespace octad::microbench
