#include "predict/unit_graph.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <nlohmann/json.hpp>
#include <octad/error.hpp>
#include <queue>
#include <stdexcept>
#include <utility>

namespace octad::microbench {
namespace {

constexpr double microsecond = 1e-6;

struct RecordedUnit {
  UnitGraph::Node node{};
  std::uint64_t id = 0;
  std::vector<std::uint64_t> after{};
  unsigned worker = 0;
  double start = 0;
  double end = 0;
};

// The number is checked first, because nlohmann::json's conversions would silently wrap, truncate or overflow.
template <class Whole>
Whole whole_in(const nlohmann::json& number) {
  if (!number.is_number_unsigned() || !std::in_range<Whole>(number.get<std::uint64_t>()))
    throw std::invalid_argument("an id, a level or a count is no whole number, or out of range");
  return number.get<Whole>();
}

std::vector<std::uint64_t> ids_in(const nlohmann::json& list) {
  std::vector<std::uint64_t> ids;
  for (const auto& id : list.get_ref<const nlohmann::json::array_t&>()) ids.push_back(whole_in<std::uint64_t>(id));
  return ids;
}

// Within these bounds, no sum or rate of a replay overflows.
double amount_in(const nlohmann::json& number) {
  const auto amount = number.get<double>();
  if (amount < 0 || amount > 1e18) throw std::invalid_argument("a time or a size is negative, or too large");
  return amount < 1e-9 ? 0 : amount;
}

std::vector<RecordedUnit> units_in(const nlohmann::json& trace) {
  std::vector<RecordedUnit> units;
  for (const auto& event : trace.at("traceEvents")) {
    if (event.at("ph") != "X") continue;
    const auto& args = event.at("args");
    const double start = amount_in(event.at("ts")) * microsecond;
    const UnitGraph::Node node{event.at("name"), amount_in(event.at("dur")) * microsecond, amount_in(args.at("bytes")),
                               whole_in<int>(args.at("level"))};
    units.push_back({node, whole_in<std::uint64_t>(args.at("id")), ids_in(args.at("after")),
                     whole_in<unsigned>(event.at("tid")), start, start + node.seconds});
  }
  if (units.empty()) throw std::invalid_argument("it holds no units");
  std::ranges::stable_sort(units, {}, &RecordedUnit::start);
  return units;
}

// A map unit that gets ahead of its consumers runs their units inside itself. Their time must not be counted twice.
void subtract_nested_time(std::vector<RecordedUnit>& units) {
  std::map<unsigned, std::vector<RecordedUnit*>> open_units;
  for (RecordedUnit& unit : units) {
    auto& open = open_units[unit.worker];
    while (!open.empty() && open.back()->end < (unit.start + unit.end) / 2) open.pop_back();
    if (!open.empty()) open.back()->node.seconds = std::max(open.back()->node.seconds - (unit.end - unit.start), 0.0);
    open.push_back(&unit);
  }
}

std::vector<UnitGraph::Node> in_order_of_dependence(std::vector<RecordedUnit> units) {
  std::map<std::uint64_t, std::vector<std::size_t>> dependents;
  std::vector<std::size_t> missing;
  std::priority_queue<std::size_t, std::vector<std::size_t>, std::greater<>> free;
  for (const RecordedUnit& unit : units) {
    for (const std::uint64_t id : unit.after) dependents[id].push_back(missing.size());
    if (unit.after.empty()) free.push(missing.size());
    missing.push_back(unit.after.size());
  }
  std::vector<UnitGraph::Node> nodes;
  while (!free.empty()) {
    RecordedUnit& unit = units[free.top()];
    free.pop();
    for (const std::size_t dependent : std::exchange(dependents[unit.id], {})) {
      units[dependent].node.after.push_back(nodes.size());
      if (--missing[dependent] == 0) free.push(dependent);
    }
    nodes.push_back(std::move(unit.node));
  }
  if (nodes.size() != units.size())
    throw std::invalid_argument("a unit comes after itself, or after one that is missing");
  return nodes;
}

UnitGraph graph_of(const nlohmann::json& trace) {
  if (trace.at("otherData").value("streams", 0.0) != 0)
    throw Error("this job ran on a device, and only workers can be replayed");
  std::vector<RecordedUnit> units = units_in(trace);
  subtract_nested_time(units);
  UnitGraph graph;
  graph.recorded_seconds = amount_in(trace.at("otherData").at("microseconds")) * microsecond;
  graph.recorded_workers = whole_in<unsigned>(trace.at("otherData").at("workers"));
  const double span = std::ranges::max_element(units, {}, &RecordedUnit::end)->end - units.front().start;
  graph.serial_seconds = std::max(graph.recorded_seconds - span, 0.0);
  for (const auto& lock : trace.at("otherData").value("locks", nlohmann::json::array())) {
    const double seconds = amount_in(lock.at("microseconds")) * microsecond;
    if (seconds <= graph.lock_seconds) continue;
    graph.lock_seconds = seconds;
    graph.busiest_lock = lock.at("name");
  }
  std::vector<RecordedUnit> joins;
  for (const auto& join : trace.at("joins"))
    joins.push_back({.id = whole_in<std::uint64_t>(join.at("id")), .after = ids_in(join.at("after"))});
  units.insert(units.begin(), joins.begin(), joins.end());
  graph.nodes = in_order_of_dependence(std::move(units));
  return graph;
}

}  // namespace

UnitGraph UnitGraph::read(Reader reader) {
  const auto refusal = [&](const std::exception& cause) {
    return Error(reader.name() + ": not a trace that --trace wrote: " + cause.what());
  };
  std::string text;
  std::string buffer(std::size_t{64} << 10, '\0');
  while (const std::size_t bytes = reader.read(buffer)) text.append(buffer.data(), bytes);
  try {
    return graph_of(nlohmann::json::parse(text));
  } catch (const nlohmann::json::exception& error) {
    throw refusal(error);
  } catch (const std::invalid_argument& error) {
    throw refusal(error);
  }
}

}  // namespace octad::microbench
