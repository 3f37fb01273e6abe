#include <doctest/doctest.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <octad/octad.hpp>
#include <set>
#include <sstream>

#include "study/verdicts.hpp"
#include "support/shell.hpp"
#include "tasks/efficiency.hpp"

namespace octad::microbench {
namespace {

nlohmann::json rows_of(const test::Shell& shell, const std::string& arguments) {
  return nlohmann::json::parse(shell.output_of("octad-microbench " + arguments + " --format json"));
}

TEST_CASE("options change a preset wherever they stand, also one that is swept") {
  const auto rows = rows_of({}, "sweep --partitions 3 --input-size 64K --repeat 2 fan-out=0.5,2 preset=map,sort");
  REQUIRE(rows.size() == 4);
  CHECK(rows[0]["map_intensity"] == 128);
  CHECK(rows[0]["fan_out"] == 0.5);
  CHECK(rows[0]["checksum"] == rows[1]["checksum"]);
  for (const auto& row : rows) {
    CHECK(row["partitions"] == 3);
    CHECK(row["verified"] == true);
    CHECK((row["min_seconds"] <= row["seconds"] && row["seconds"] <= row["max_seconds"]));
  }
}

TEST_CASE("a comparison has three rows a point, in CSV too, and a page with a map") {
  const test::Shell shell;
  const std::string csv = shell.output_of(
      "octad-microbench compare --input-size 64K skew=0,1 fan-in=1,8 --format csv --report 'a <b>.html'");
  CHECK(std::ranges::count(csv, '\n') == 13);
  CHECK(csv.find(",breakdown.quick_sort,") != std::string::npos);
  const std::string page = shell.read("a <b>.html");
  CHECK(page.find("Hash or sort?") != std::string::npos);
  CHECK(page.find("<b>") == std::string::npos);
}

TEST_CASE("the paper's experiments make a page of plots") {
  const test::Shell shell;
  CHECK(rows_of(shell, "paper --input-size 16K --repeat 1 --report page.html").size() > 100);
  CHECK(std::stoi(shell.output_of("grep -c '<svg' page.html")) >= 8);
  CHECK(shell.run("grep -wE 'nan|inf' page.html").status == 1);
}

TEST_CASE("the sweep of tasks has a row for each shape and size, and a plot") {
  const test::Shell shell;
  const auto rows = rows_of(shell, "tasks --workers 2 --sizes 2000,50 --time 1 --repeat 3 --report page.html");
  REQUIRE(rows.size() == 6);
  CHECK(rows[2]["shape"] == "stencil");
  CHECK(rows[0]["tasks"] > rows[1]["tasks"]);
  for (const auto& row : rows) CHECK((0 < row["min_efficiency"] && row["efficiency"] <= row["max_efficiency"]));
  CHECK(shell.read("page.html").find("<svg") != std::string::npos);
}

TEST_CASE("the smallest efficient task lies where the efficiency last rises through one half") {
  const auto smallest = [](double first, double second, double third) {
    return EfficiencyCurve{"", {{1, 10, first}, {1, 100, second}, {1, 400, third}}}.smallest_efficient_task();
  };
  CHECK(smallest(0.6, 0.25, 0.75).value_or(0) == doctest::Approx(200));
  CHECK(smallest(0.5, 0.6, 0.7) == 10);
  CHECK(smallest(0.1, 0.6, 0.4) == std::nullopt);
}

TEST_CASE("a recorded trace can be replayed") {
  const test::Shell shell;
  for (const std::string grouping : {"hash", "sort"}) {
    rows_of(shell,
            "run --input-size 1M --local-store 64K --workers 1 --repeat 1 --trace t.json --grouping " + grouping);
    const auto rows = rows_of(shell, "predict t.json --workers 1,4 --bandwidth none");
    CHECK(rows.at(0)["predicted_speedup"] == 1);
    CHECK(rows.at(1)["predicted_speedup"] > 1);
    CHECK(rows.at(1)["predicted_speedup"] <= 4);
    const auto on_nodes = rows_of(shell, "predict t.json --workers 1 --nodes 4 --network 1M --bandwidth none").at(0);
    const double network = on_nodes["predicted_network_seconds"];
    CHECK(network > 0);
    CHECK(on_nodes["predicted_seconds"].get<double>() - network ==
          doctest::Approx(rows.at(1)["predicted_seconds"].get<double>()));
  }
}

TEST_CASE("the suite compares unlucky input with random input") {
  const auto report = nlohmann::json::parse(
      test::Shell().output_of("octad-microbench suite --benchmark_filter=unlucky/text32/hash/combine/fed_back "
                              "--benchmark_min_time=0.001 --benchmark_format=json"));
  REQUIRE(report["benchmarks"].size() == 1);
  CHECK(report["benchmarks"][0]["wall_ratio"] > 0);
}

TEST_CASE("the suite's parts run") {
  const auto report = nlohmann::json::parse(test::Shell().output_of(
      "octad-microbench suite --benchmark_filter=part/ --benchmark_min_time=0.001 --benchmark_format=json"));
  CHECK(report["benchmarks"].size() >= 6);
  for (const auto& part : report["benchmarks"]) CHECK((part["bytes_per_second"] > 0 && part["items_per_second"] > 0));
}

TEST_CASE("a bad parameter is refused before any work") {
  const test::Shell shell;
  for (const std::string arguments :
       {"run --fan-in 0", "run --fan-out nan", "run --skew -1", "run --input-size 99T", "run fan-in=1", "sweep",
        "sweep colour=1", "sweep fan-in=1,", "sweep skew=0 skew=1", "sweep input-size=1M,99T", "compare grouping=hash",
        "run --report no/such.html", "run --backend tpu", "predict missing.json", "predict /dev/null",
        "suite --nonsense"}) {
    CAPTURE(arguments);
    const auto outcome = shell.run("octad-microbench " + arguments);
    CHECK(outcome.status == 2);
    CHECK(outcome.out.empty());
    CHECK(outcome.errors.starts_with("octad: "));
  }
}

TEST_CASE("overlapping spreads are a tie") {
  const auto point = [](double least, double median, double most) {
    return Point{{}, {}, {.stats = {.seconds = median}, .low_seconds = least, .high_seconds = most}};
  };
  CHECK(GroupingComparison{point(1, 2, 3), point(4, 5, 6), point(3, 3, 3)}.winner() == "hash");
  CHECK(GroupingComparison{point(4, 5, 6), point(1, 2, 3), point(3, 3, 3)}.winner() == "sort");
  CHECK(GroupingComparison{point(1, 2, 4), point(3, 5, 6), point(3, 3, 3)}.winner() == "tie");
  CHECK(GroupingComparison{point(4, 5, 6), point(1, 2, 3), point(3, 3, 3)}.auto_gap() == 0.5);
}

TEST_CASE("grouping that happens inside map units does not make a workload map-dominated") {
  Measurement measured{
      .stats = {.seconds = 1, .workers = 1, .pairs = 1, .breakdown = {.map = 0.9, .reduce = 0.1, .idle = 0}}};
  measured.map_alone_seconds = 0.1;
  CHECK(WorkloadKind(measured).name == "partition");
  measured.map_alone_seconds = 0.8;
  CHECK(WorkloadKind(measured).name == "map");
  measured.stats.breakdown = {.map = 0.2, .quick_sort = 0.4, .merge_sort = 0.4, .idle = 0};
  CHECK(WorkloadKind(measured).name == "sort");
  measured.stats.breakdown = {.map = 0.04, .reduce = 0.96, .idle = 0};
  CHECK(WorkloadKind(measured).name == "reduce");
}

TEST_CASE("every form of the job agrees with the serial computation, in every order of input") {
  const test::Shell shell;
  const std::string axes = " input-order=random,sorted,nearly,clustered key=bytes16,u64,string combine=yes,no";
  for (const std::string options :
       {"--value-size 64 --fan-out 2.5 --fan-in 3", "--value-size 1024 --skew 1.1", "--order sorted"}) {
    const auto rows = nlohmann::json::parse(shell.output_of(
        std::string("octad-microbench compare --input-size 20K --partitions auto --repeat 1 --format json ")
            .append(options)
            .append(axes)));
    CHECK(rows.size() == 72);
    for (const auto& row : rows) CHECK(row["verified"] == true);
  }
  const auto ordered = nlohmann::json::parse(shell.output_of(
      "octad-microbench run --input-order sorted --input-size 4M --workers 1 --repeat 1 --format json"));
  CHECK(ordered[0]["grouping"] == "sort");
  CHECK(shell.run("octad-microbench run --key u64 --backend opencl").status == 2);
}

TEST_CASE("saved points are plotted and compared, whoever saved them") {
  const test::Shell shell;
  shell.run(
      "octad-microbench compare --input-size 16K --repeat 2 --format json key=u64,string fan-in=1,8 skew=0,1 "
      ">grid.json");
  shell.run("octad-microbench sweep --input-size 16K --repeat 2 --format json preset=map,partition,sort >presets.json");
  Runtime runtime;
  std::ostringstream own;
  compare(
      runtime,
      map_reduce<int, int>([](std::size_t item, auto& emit) { emit(static_cast<int>(item % 9), 1); }, std::plus<>{}),
      indices(99))
      .write_json(own);
  shell.write("own.json", own.str());
  for (const std::string name : {"grid", "presets", "own"}) {
    CAPTURE(name);
    const std::string table = shell.output_of("octad-microbench report " + name + ".json --report page.html");
    CHECK(table.c_str() == doctest::Contains(name == "presets" ? "takes the most time" : "Verdict: "));
    std::multiset<std::string> titles;
    const std::string page = shell.read("page.html");
    for (std::size_t at = 0; (at = page.find("<title>", at + 1)) != std::string::npos;)
      CHECK(titles.count(*titles.insert(page.substr(at, page.find('\n', at) - at))) == 1);
    CHECK(titles.size() >= (name == "grid" ? 7 : 2));
  }

  auto slowed = nlohmann::json::parse(shell.read("grid.json"));
  for (const char* const time : {"seconds", "min_seconds", "max_seconds"})
    slowed[0][time] = slowed[0][time].get<double>() + 9;
  slowed.erase(1);
  shell.write("slowed.json", slowed.dump());
  CHECK(shell.output_of("octad-microbench diff grid.json slowed.json | grep -Eo 'slower|faster|only .*'") ==
        "slower\nonly old\n");
  shell.write("other.json", "[{}]");
  for (const char* const arguments :
       {"report other.json", "report missing.json", "diff grid.json", "report grid.json --report grid.json"})
    CHECK(shell.run(std::string("octad-microbench ") + arguments).status == 2);
}

TEST_CASE("a change counts only if the spreads show it") {
  const auto runs = [](double least, double most) {
    return Measurement{.low_seconds = least, .high_seconds = most, .repeats = 3};
  };
  CHECK(change_between(runs(1, 1.02), runs(1.03, 1.05)) == "same");
  CHECK(change_between(runs(1, 1.2), runs(1.3, 1.5)) == "slower");
  CHECK(change_between(runs(1, 1.2), runs(0.5, 0.9)) == "faster");
  CHECK(change_between(runs(1, 1.4), runs(1.3, 1.5)) == "unclear");
}

}  // namespace
}  // namespace octad::microbench
