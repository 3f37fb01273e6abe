#include "predict/replay.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <octad/error.hpp>

#include "support/folder.hpp"

namespace octad::microbench {
namespace {

using doctest::Approx;

// Four maps of a second each, and a reduce of two seconds after them all.
UnitGraph fork_and_join(double bytes) {
  UnitGraph graph{std::vector<UnitGraph::Node>(4, {"map", 1, bytes, 5}), 0.5};
  graph.nodes.push_back({.after = {0, 1, 2, 3}});
  graph.nodes.push_back({"reduce", 2, 0, 0, {4}});
  return graph;
}

TEST_CASE("a replay is bound by the workers, and then by the critical path") {
  const UnitGraph graph = fork_and_join(0);
  CHECK(replay(graph, 1, HUGE_VAL) == Approx(6.5));
  CHECK(replay(graph, 3, HUGE_VAL) == Approx(4.5));
  CHECK(replay(graph, 100, HUGE_VAL) == Approx(3.5));
  const CriticalPath path(graph);
  CHECK(path.seconds == Approx(3.5));
  REQUIRE(path.sections.size() == 2);
  CHECK(path.sections[0].kind == "map");
}

TEST_CASE("a replay is bound by the busiest lock, of which each node has its own") {
  UnitGraph graph = fork_and_join(0);
  graph.lock_seconds = 5;
  CHECK(replay(graph, 1, HUGE_VAL) == Approx(6.5));
  CHECK(replay(graph, 100, HUGE_VAL) == Approx(5.5));
  CHECK(replay(graph, 100, HUGE_VAL, 2) == Approx(3.5));
}

TEST_CASE("units share the bandwidth, and one that needs little keeps its speed") {
  CHECK(replay(fork_and_join(100), 4, 200) == Approx(4.5));
  CHECK(replay({{{"map", 4, 40}, {"map", 1, 180}}}, 2, 100) == Approx(4));
}

TEST_CASE("a node sends all of its records but its own share") {
  const UnitGraph graph{{{"map", 1, 5000}, {"partition", 1, 1600}, {"partition", 1, 1600}, {"quick_sort", 1, 3200}}};
  CHECK(bytes_sent_by_node(graph, 1) == 0);
  CHECK(bytes_sent_by_node(graph, 4) == Approx(300));
}

UnitGraph graph_in(const std::string& events) {
  const test::Folder folder;
  return UnitGraph::read(Reader(folder.write(
      "t.json",
      R"({"joins": [], "otherData": {"workers": 1, "microseconds": 1100}, "traceEvents": [)" + events + "]}")));
}

std::string unit_event(int id, int start, int length, const std::string& after) {
  return R"({"name": "map", "ph": "X", "tid": 0, "ts": )" + std::to_string(start) + R"(, "dur": )" +
         std::to_string(length) + R"(, "args": {"level": 5, "bytes": 0, "id": )" + std::to_string(id) +
         R"(, "after": [)" + after + "]}}";
}

TEST_CASE("a unit that ran inside another is counted once") {
  const UnitGraph graph = graph_in(unit_event(1, 50, 1000, "") + "," + unit_event(2, 200, 300, "1"));
  CHECK(1e6 * graph.nodes.at(0).seconds == Approx(700));
  CHECK(1e6 * replay(graph, 1, HUGE_VAL) == Approx(1100));
}

TEST_CASE("a trace that is empty, cut short or circular is refused") {
  CHECK_THROWS_AS(graph_in(""), Error);
  CHECK_THROWS_AS(graph_in(unit_event(1, 0, 1, "").substr(0, 30)), Error);
  CHECK_THROWS_AS(graph_in(unit_event(1, 0, 1, "7")), Error);
  CHECK_THROWS_AS(graph_in(unit_event(1, 0, 1, "2") + "," + unit_event(2, 1, 1, "1")), Error);
}

TEST_CASE("a trace whose numbers are out of range is refused") {
  const std::string event = unit_event(1, 2, 3, "");
  for (const auto& [key, wrong] : {std::pair("id", "1e20"),
                                   {"id", "0.5"},
                                   {"tid", "-1"},
                                   {"level", "4294967296"},
                                   {"dur", "-1"},
                                   {"dur", "1e308"},
                                   {"bytes", "1e308"}}) {
    std::string changed = event;
    const std::string label = '"' + std::string(key) + "\": ";
    changed.replace(changed.find(label) + label.size(), 1, wrong);
    CAPTURE(changed);
    CHECK_THROWS_AS(graph_in(changed), Error);
  }
  CHECK_THROWS_AS(graph_in(event + "," + unit_event(2, 9, 1, "1.5")), Error);
}

}  // namespace
}  // namespace octad::microbench
