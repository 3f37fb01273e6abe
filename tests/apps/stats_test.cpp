// What --stats, --stats-json and --trace say of commands that run several jobs.
#include <doctest/doctest.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <octad/detail/joined_trace.hpp>
#include <octad/octad.hpp>
#include <set>
#include <sstream>

#include "jobs/runner/job_log.hpp"
#include "predict/replay.hpp"
#include "support/shell.hpp"
#include "trace/timeline.hpp"

namespace octad::test {
namespace {

using JobRuns = std::vector<std::pair<std::string, int>>;

/// A folder with a small input for each kind of command.
class Reports : public Shell {
 public:
  Reports() {
    write("text", "a b a\n");
    write("log", "c - - [t] \"GET / HTTP/1.1\" 200 1\n");
    write("points", "x,y\n0,0\n1,1\n8,9\n9,9\n");
    write("bodies", "x,y,z,vx,vy,vz,mass\n0,0,0,0,0,0,1\n1,0,0,0,1,0,1\n");
    write("loops.m", "s = 0; for k = 1:3, parfor i = 1:9, s += i; end; end");
    write("matrix", "1,2\n3,4\n");
  }

  /// Runs the command, and returns its statistics. It leaves its trace in the file `trace`.
  [[nodiscard]] nlohmann::json stats_of(const std::string& command) const {
    REQUIRE(run("octad " + command + " --workers 2 --backend cpu --stats-json stats --trace trace").status == 0);
    return nlohmann::json::parse(read("stats"));
  }
};

std::size_t units_of_job(const nlohmann::json& job) {
  std::size_t units = 0;
  for (const auto& count : job.at("units")) units += count.get<std::size_t>();
  return units;
}

TEST_CASE("the statistics and the trace cover every job of a command") {
  const Reports shell;
  const std::map<std::string, JobRuns> commands{
      {"wordcount text", {{"wordcount", 1}, {"ranking", 1}}},
      {"count /dev/null", {{"count", 1}, {"ranking", 1}}},
      {"sort text", {{"sort", 1}}},
      {"pageviews log", {{"pageviews", 1}, {"pages", 1}, {"ranking", 1}}},
      {"kmeans -k 2 --init-rows 0,1 points", {{"load", 1}, {"kmeans", 3}, {"update", 2}}},
      {"linreg -x x -y y points", {{"load", 1}, {"linreg", 1}}},
      {"nbody --steps 50 --dt 0.01 bodies", {{"load", 1}, {"nbody", 51}}},
      {"matmul matrix matrix", {{"load", 2}, {"matmul", 1}}},
      {"similarity matrix", {{"load", 1}, {"similarity", 1}}},
      {"script --compile always loops.m", {{"script", 3}}},
      {"info", {}}};
  for (const auto& command : commands) {
    CAPTURE(command.first);
    const nlohmann::json stats = shell.stats_of(command.first);
    JobRuns runs;
    std::size_t units = 0;
    for (const auto& job : stats.at("jobs")) {
      runs.emplace_back(job.at("name").get<std::string>(), job.at("runs").get<int>());
      units += units_of_job(job);
      CHECK(job.size() == stats.size() + 1);  // It has `name` and `runs` in place of `jobs`.
      double shares = 0;
      for (const auto& share : job.at("breakdown")) shares += share.get<double>();
      CHECK(shares == doctest::Approx(1).epsilon(0.02));
    }
    CHECK((runs == command.second));
    const auto events = nlohmann::json::parse(shell.read("trace")).at("traceEvents");
    const auto is_unit = [](const nlohmann::json& event) { return event.at("ph") == "X"; };
    CHECK(static_cast<std::size_t>(std::count_if(events.begin(), events.end(), is_unit)) == units);
  }
}

TEST_CASE("the top-level statistics are those of the main job's last run") {
  const Reports shell;
  const nlohmann::json words = shell.stats_of("wordcount text");
  CHECK(words.at("pairs") == 3);
  CHECK(words.at("seconds") == words.at("jobs").at(0).at("seconds"));
  CHECK(words.at("jobs").at(1).at("pairs") == 2);
  const nlohmann::json steps = shell.stats_of("nbody --steps 9 --dt 0.01 bodies");
  CHECK(steps.at("pairs") == 2);
  CHECK(steps.at("jobs").at(1).at("pairs") == 20);
}

TEST_CASE("--stats prints one table for each job, however often it ran") {
  const Reports shell;
  const std::string tables = shell.run("octad nbody --steps 9 --dt 0.01 --stats bodies").errors;
  CHECK(tables.starts_with("load: "));
  CHECK(tables.c_str() == doctest::Contains("\n\nnbody, 10 runs: "));
  CHECK(std::ranges::count(tables, '%') == 2 * 8);
}

TEST_CASE("a job's runs are totalled, and their shares of time are weighted by their length") {
  apps::JobTotals totals;
  totals.add(
      {.seconds = 3, .workers = 2, .partitions = 8, .pairs = 5, .peak_bytes = 10, .breakdown = {.map = 1, .idle = 0}});
  totals.add({.seconds = 1, .workers = 2, .partitions = 1, .pairs = 2, .peak_bytes = 30});
  CHECK(totals.runs == 2);
  CHECK(totals.stats.seconds == 4);
  CHECK(totals.stats.pairs == 7);
  CHECK(totals.stats.peak_bytes == 30);
  CHECK(totals.stats.partitions == 8);
  CHECK(totals.stats.breakdown.map == 0.75);
  CHECK(totals.stats.breakdown.idle == 0.25);
}

TEST_CASE("a command's trace has unique ids, and predict replays its jobs one after another") {
  const Reports shell;
  std::ignore = shell.stats_of("nbody --steps 9 --dt 0.01 bodies");
  const auto trace = nlohmann::json::parse(shell.read("trace"));
  std::set<std::uint64_t> ids;
  for (const auto& join : trace.at("joins")) CHECK(ids.insert(join.at("id").get<std::uint64_t>()).second);
  for (const auto& event : trace.at("traceEvents")) {
    if (event.at("ph") != "X") continue;
    const double end = event.at("ts").get<double>() + event.at("dur").get<double>();
    CHECK(ids.insert(event.at("args").at("id").get<std::uint64_t>()).second);
    CHECK(end <= trace.at("otherData").at("microseconds").get<double>());
  }
  const auto graph = microbench::UnitGraph::read(Reader(shell.path() / "trace"));
  std::vector<std::size_t> depths;  // The most units on a chain that ends with each node.
  for (const auto& node : graph.nodes) {
    std::size_t depth = 0;
    for (const std::size_t earlier : node.after) depth = std::max(depth, depths[earlier]);
    depths.push_back(depth + (node.kind.empty() ? 0 : 1));
  }
  CHECK(std::ranges::max(depths) >= 11);
}

TEST_CASE("in a joined trace, a job waits for all of the job before it, but not for one that it overlaps") {
  const auto at = [](int second) { return detail::Instant(std::chrono::seconds(second)); };
  // Each unit takes one second, and waits for no other.
  const auto job = [&](int start, int end, detail::UnitId units) {
    detail::Timeline timeline{at(start), at(end), 8};
    for (detail::UnitId id = 1; id <= units; ++id)
      timeline.units.push_back({.id = id,
                                .worker = static_cast<unsigned>(units + id),
                                .ready = at(start),
                                .start = at(start),
                                .end = at(start + 1)});
    return Trace(std::make_shared<const detail::Timeline>(timeline));
  };
  const auto critical_seconds = [](const std::vector<Trace>& traces) {
    const Folder folder;
    std::ostringstream text;
    detail::joined_trace(traces).write(text);
    const auto graph = microbench::UnitGraph::read(Reader(folder.write("trace", text.str())));
    return microbench::CriticalPath(graph).seconds - graph.serial_seconds;
  };
  CHECK(critical_seconds({job(1, 2, 3), job(2, 3, 2)}) == doctest::Approx(2));
  CHECK(critical_seconds({job(4, 5, 2), job(1, 2, 3), Trace(), job(2, 3, 0)}) == doctest::Approx(2));
  CHECK(critical_seconds({job(1, 3, 3), job(2, 3, 1)}) == doctest::Approx(1));
}

}  // namespace
}  // namespace octad::test
