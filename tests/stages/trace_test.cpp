// What recorded traces show of the schedule.
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>
#include <thread>

#include "support/folder.hpp"
#include "support/gate.hpp"
#include "support/model.hpp"
#include "support/pipe.hpp"
#include "trace/timeline.hpp"

namespace octad::test {
namespace {

using detail::Instant;
using detail::ReadEvent;
using detail::Timeline;
using detail::UnitEvent;
using detail::UnitKind;

struct Count {
  using Key = std::uint64_t;
  using Value = std::uint64_t;

  void map(std::size_t index, auto& emit) const { emit(key_of(index), 1); }
  static Value combine(Value a, Value b) { return a + b; }

  std::function<Key(std::size_t)> key_of = [](std::size_t index) { return index * 7'919 % 50'021; };
};

Timeline timeline_for(const auto& result) { return *timeline_of(result.trace()); }

Timeline traced(unsigned workers, RunOptions options, const Count& job = {}) {
  Runtime runtime({.workers = workers});
  shrink(runtime);
  options.trace = true;
  return timeline_for(run(runtime, job, indices(60'000), options));
}

std::vector<UnitEvent> units_of(const Timeline& timeline, UnitKind kind) {
  std::vector<UnitEvent> units;
  std::ranges::copy_if(timeline.units, std::back_inserter(units), [&](const auto& unit) { return unit.kind == kind; });
  return units;
}

TEST_CASE("no unit starts while a more urgent one of its job is ready") {
  for (const Grouping grouping : {Grouping::hash, Grouping::sort}) {
    const Timeline timeline = traced(1, {.grouping = grouping, .partitions = 8});
    std::size_t passed_over = 0;
    std::size_t choices = 0;
    for (auto unit = timeline.units.begin(); unit != timeline.units.end(); ++unit) {
      for (const UnitEvent& later : std::span(unit + 1, timeline.units.end())) {
        if (later.ready >= unit->start) continue;
        passed_over += later.level < unit->level ? 1U : 0U;
        choices += later.level > unit->level ? 1U : 0U;
      }
    }
    CHECK(passed_over == 0);
    CHECK(choices > 0);
  }
}

TEST_CASE("no unit starts while one of a more urgent job is ready") {
  Runtime runtime({.workers = 1});
  shrink(runtime);
  Gate midway;
  Gate submitted;
  const Count pausing{[&](std::size_t index) {
    if (index == 30'000) {
      midway.knock();
      submitted.wait();
    }
    return index;
  }};
  auto slow = submit(runtime, pausing, indices(60'000), {.trace = true});
  midway.wait();
  auto urgent = submit(runtime, Count{}, indices(60'000), {.priority = 1, .trace = true});
  submitted.knock();

  const Timeline of_slow = timeline_for(slow.get());
  const Timeline of_urgent = timeline_for(urgent.get());
  const auto starts_between = [&](Instant from, Instant to) {
    return std::ranges::count_if(of_slow.units, [&](const auto& unit) { return from < unit.start && unit.start < to; });
  };
  CHECK(starts_between(of_urgent.units.front().ready, of_urgent.units.back().end) == 0);
  CHECK(starts_between(of_urgent.units.back().end, Instant::max()) > 0);
}

TEST_CASE("partitions finish in order on one worker") {
  for (const Grouping grouping : {Grouping::hash, Grouping::sort}) {
    const Timeline timeline = traced(1, {.grouping = grouping, .partitions = 16});
    std::map<std::size_t, Instant> ends;
    for (const UnitEvent& unit : timeline.units) {
      if (unit.partition) ends[*unit.partition] = unit.end;
    }
    CHECK(ends.size() == 16);
    CHECK(std::ranges::is_sorted(ends, {}, [](const auto& entry) { return entry.second; }));
  }
}

TEST_CASE("quick-sorts start before partitioning ends") {
  for (const unsigned workers : {1U, 2U, 8U}) {
    const Timeline timeline = traced(workers, {.grouping = Grouping::sort, .partitions = 4});
    CHECK(units_of(timeline, UnitKind::quick_sort).at(0).start < units_of(timeline, UnitKind::partition).back().start);
  }
}

TEST_CASE("a unit starts only after those that it follows have started, and all of them are in the trace") {
  for (const Grouping grouping : {Grouping::hash, Grouping::sort}) {
    const Timeline timeline = traced(4, {.grouping = grouping});
    std::map<detail::UnitId, Instant> starts;
    for (const UnitEvent& unit : timeline.units) starts[unit.id] = unit.start;
    for (const auto& join : timeline.joins) {
      for (const detail::UnitId id : join.after) starts[join.id] = std::max(starts[join.id], starts.at(id));
    }
    for (const UnitEvent& unit : timeline.units) {
      REQUIRE((unit.kind == UnitKind::map || !unit.after.empty()));
      for (const detail::UnitId id : unit.after) REQUIRE(starts.at(id) <= unit.start);
    }
  }
}

TEST_CASE("the last merge of one partition is cut into many units") {
  const Timeline timeline = traced(4, {.grouping = Grouping::sort, .partitions = 1});
  const std::vector merges = units_of(timeline, UnitKind::merge_sort);
  REQUIRE_FALSE(merges.empty());
  CHECK(std::ranges::count(merges, merges.back().after, &UnitEvent::after) > 100);
}

TEST_CASE("one hot key does not serialise the reduce stage") {
  // The other keys never repeat, so the early tables rest, and a third of all records reach one bucket.
  const Count one_hot_key{[](std::size_t index) { return index % 3 == 0 ? 0 : index; }};
  const Timeline timeline = traced(4, {.grouping = Grouping::hash, .partitions = 1}, one_hot_key);
  CHECK(std::ranges::count(units_of(timeline, UnitKind::reduce), detail::Level::open_partition, &UnitEvent::level) >=
        8);
}

std::size_t reads_into_the_other_half(const Timeline& timeline) {
  std::size_t overlaps = 0;
  for (const ReadEvent& read : timeline.reads) {
    for (const UnitEvent& unit : timeline.units) {
      const bool during = unit.start < read.start && read.end < unit.end;
      if (!during || !unit.half || unit.half->area != read.half.area || read.thread == unit.worker) continue;
      overlaps += unit.half->half != read.half.half && read.bytes != 0 ? 1U : 0U;
    }
  }
  return overlaps;
}

TEST_CASE("the next block is read into one half of a staging area while the other half is mapped") {
  Runtime runtime({.workers = 1});
  std::string text;
  while (text.size() < 8'000) text += std::string(99, 'x') + '\n';
  const auto dawdle = map_only<int, int>([](std::string_view /*line*/, auto& /*emit*/) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));  // Leaves the control thread a CPU.
  });
  const Folder folder;
  Pipe pipe;
  std::filesystem::path path;
  SUBCASE("from a file") { path = folder.write("text", text); }
  SUBCASE("from a pipe") {
    pipe.write(text);
    pipe.close();
    path = pipe.path();
  }
  CHECK(reads_into_the_other_half(timeline_for(run(runtime, dawdle, file_lines(path), {.trace = true}))) > 0);
}

TEST_CASE("the written trace and the statistics count the same units") {
  Runtime runtime({.local_store = 65'536});
  const auto result =
      run(runtime, Count{}, indices(60'000), {.grouping = Grouping::sort, .partitions = 2, .trace = true});
  std::stringstream written;
  result.trace().write(written);
  const auto json = nlohmann::json::parse(written);
  std::map<std::string, std::uint64_t> counts;
  for (const auto& event : json.at("traceEvents")) {
    if (event.at("ph") == "X") ++counts[event.at("name")];
  }

  const auto& [map, partition, quick_sort, merge_sort, reduce] = result.stats().units;
  CHECK((counts == decltype(counts){{"map", map},
                                    {"partition", partition},
                                    {"quick_sort", quick_sort},
                                    {"merge_sort", merge_sort},
                                    {"reduce", reduce}}));
  const Stats::Breakdown& time = result.stats().breakdown;
  CHECK(time.transfer > 0);
  CHECK(time.map + time.partition + time.quick_sort + time.merge_sort + time.reduce + time.transfer + time.idle ==
        doctest::Approx(1));
}

}  // namespace
}  // namespace octad::test
