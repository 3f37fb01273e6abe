#include <doctest/doctest.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <numbers>
#include <random>
#include <sstream>

#include "support/refusals.hpp"
#include "support/setups.hpp"

namespace octad::test {
namespace {

using doctest::Approx;
using nlohmann::json;
using Numbers = std::vector<std::vector<double>>;

Numbers whole_numbers(std::size_t rows, std::size_t columns, std::uint64_t limit) {
  std::mt19937_64 random(first_seed() + rows);
  Numbers numbers(rows, std::vector<double>(columns));
  for (auto& row : numbers)
    std::ranges::generate(row,
                          [&] { return static_cast<double>(random() % (2 * limit)) - static_cast<double>(limit); });
  return numbers;
}

std::string as_csv(const Numbers& numbers) {
  std::string text;
  for (const auto& row : numbers) text += fmt::format("{}\n", fmt::join(row, ","));
  return text;
}

double dot(const std::vector<double>& a, const std::vector<double>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

/// Returns what the command prints, and checks that it does not depend on the settings.
std::string steady_output(const Shell& shell, const std::string& command) {
  std::string output = shell.output_of(command + " --workers 1");
  CHECK((shell.output_of(command + " --workers 5 --grouping sort --partitions 3 --local-store 64K") == output));
  return output;
}

// Runs Lloyd's method with plain loops, starting from the first `count` points.
Numbers plain_centres(const Numbers& points, std::size_t count) {
  Numbers centres(points.begin(), points.begin() + static_cast<std::ptrdiff_t>(count));
  for (Numbers before; before != centres;) {
    before = centres;
    std::vector<std::array<double, 3>> sums(count);
    for (const auto& point : points) {
      const auto distance = [&](const auto& centre) {
        return std::pow(point[0] - centre[0], 2) + std::pow(point[1] - centre[1], 2);
      };
      auto& sum = sums.at(static_cast<std::size_t>(std::ranges::min_element(centres, {}, distance) - centres.begin()));
      sum = {sum[0] + point[0], sum[1] + point[1], sum[2] + 1};
    }
    for (std::size_t centre = 0; centre < count; ++centre)
      centres[centre] = {sums[centre][0] / sums[centre][2], sums[centre][1] / sums[centre][2]};
  }
  return centres;
}

TEST_CASE("kmeans finds the centres that plain loops do") {
  const Shell shell;
  const Numbers points = whole_numbers(2000, 2, 100'000);
  shell.write("points", "x,y\n" + as_csv(points));
  const json found = json::parse(steady_output(shell, "octad kmeans -k 40 --init-rows $(seq -s, 0 39) points"));
  CHECK((found.at("centers").get<Numbers>() == plain_centres(points, 40)));
  CHECK(json::parse(steady_output(shell, "octad kmeans -k 3 --seed 4 --max-iterations 2 points")).at("iterations") ==
        2);
}

TEST_CASE("kmeans takes the numeric columns, and leaves no cluster empty that it can fill") {
  const Shell shell;
  shell.write("points", "Title\n,name,x\n0,a,0.1\n1,b,0.1\n2,c,0.1\n3,d,NA\n4,e,5\n5,f,9\n");
  CHECK(json::parse(shell.output_of("octad kmeans -k 3 --init-rows 0,1,2 points")).at("sizes") == json{3, 1, 1});
  CHECK(json::parse(shell.output_of("octad kmeans -k 4 --init-rows 0,1,2,4 points")).at("sizes") == json{3, 1, 0, 1});
  check_refusals(shell, {{"octad kmeans -k 6 points 2>e; s=$?; tail -1 e >&2; exit $s", "more than the 5 rows"},
                         {"octad kmeans -k 1 --init-rows 3 points", "row 3 has a missing value"},
                         {"octad kmeans -k 2 --init-rows 0 points", "names 1 rows"},
                         {"printf '1,2\\n3,4\\n' | octad kmeans -k 1", "--no-header"},
                         {R"(printf 'x\n1\n2\n3o\n' | octad kmeans -k 1)", "line 4"}});
}

TEST_CASE("where no columns are named, no row of data is taken for the header") {
  const Shell shell;
  const auto on = [](const std::string& table) { return "printf '" + table + "' | octad kmeans -k 1"; };
  for (const std::string table : {R"(,,x\na,b,1\nc,d,3)", R"(x\n1,5\n2,5)", R"(name,2020\na,1\nb,3)", R"(0\n1\n3)"}) {
    CAPTURE(table);
    CHECK(json::parse(shell.output_of(on(table))).at("centers").get<Numbers>() == Numbers{{2}});
  }
  CHECK(json::parse(shell.output_of(on(R"(1,5\n2,5)") + " --no-header --decimal ,")).at("centers").get<Numbers>() ==
        Numbers{{2}});
  check_refusals(shell, {{on(R"(x,y,\n1,2,\n3,4,note\n5,6,)"), "line 3"},
                         {on(R"(x,y\na,1.5,2\nb,3,4)"), "--row-names"},
                         {on(R"(5.1,3.5,setosa\n4.9,3.0,setosa)"), "--no-header"},
                         {"echo 255 128 100 | octad similarity", "-d ' '"}});
}

TEST_CASE("linreg's squares do not underflow") {
  const json line = json::parse(
      Shell().output_of(R"(printf 'x,y\n1e-200,1e-170\n2e-200,5e-170\n3e-200,2e-170' | octad linreg -x x -y y)"));
  CHECK(line.at("slope") == Approx(0.5e30));
  CHECK(line.at("r2") == Approx(3.0 / 52));
}

TEST_CASE("linreg gives the published line of Anscombe's first set, also far from the origin") {
  const Numbers anscombe{{10, 8.04}, {8, 6.95}, {13, 7.58},  {9, 8.81}, {11, 8.33}, {14, 9.96},
                         {6, 7.24},  {4, 4.26}, {12, 10.84}, {7, 4.82}, {5, 5.68}};
  const Shell shell;
  for (const double offset : {0.0, 1e15}) {
    std::string table = "x,y\n1,NA\n";
    for (std::size_t row = 0; row < 11 * 301; ++row)
      table += fmt::format("{},{}\n", anscombe[row % 11][0] + offset, anscombe[row % 11][1]);
    shell.write("points", table);
    const json line = json::parse(steady_output(shell, "octad linreg -x x -y y points"));
    CHECK(line.at("n") == 11 * 301);
    CHECK(line.at("slope") == Approx(0.5001).epsilon(1e-4));
    CHECK(line.at("intercept") == Approx(3.0001 - 0.5001 * offset).epsilon(1e-4));
    CHECK(line.at("r2") == Approx(0.6665).epsilon(1e-4));
  }
  check_refusals(shell, {{R"(printf 'x,y\n0.1,1\n0.1,2\n0.1,3' | octad linreg -x x -y y)", "x is constant"},
                         {"octad linreg -x x -y y", "no row"}});
}

TEST_CASE("ep gives NASA's sums for class S") {
  const json result = json::parse(Shell().output_of("octad ep --class S --backend cpu"));
  CHECK(result.at("sx") == Approx(-3.247834652034740e+3).epsilon(1e-10));
  CHECK(result.at("pairs") == 13176389);
  CHECK(result.at("verified") == true);
}

TEST_CASE("two bodies in a circular orbit keep their energy, and change places in half a period") {
  const Shell shell;
  shell.write("pair", "x,y,z,vx,vy,vz,mass\n1,0,0,0,1,0,4\n-1,0,0,0,-1,0,4\n");
  const json energy = json::parse(
      shell.output_of(fmt::format("octad nbody --steps 300 --dt {} --bodies last pair", std::numbers::pi / 300)));
  CHECK(energy.at("energy_before") == -4);
  CHECK(energy.at("energy_after") == Approx(-4).epsilon(1e-3));
  CHECK(std::stod(shell.output_of("sed -n 2p last")) == Approx(-1).epsilon(1e-3));
  CHECK(json::parse(shell.output_of("octad nbody --steps 0 --dt 1 last")).at("energy_before") ==
        energy.at("energy_after"));
  CHECK(json::parse(shell.output_of("octad nbody --steps 0 --dt 1 --softening 1.5 pair")).at("energy_before") ==
        Approx(4 - 16 / 2.5));
  check_refusals(shell, {{"octad nbody --steps 1 --dt 1 pair pair", "--softening"}});
}

TEST_CASE("matmul agrees with plain loops at the edges of its tiles") {
  const Shell shell;
  const Numbers left = whole_numbers(67, 5, 99);
  const Numbers columns = whole_numbers(13, 5, 99);
  Numbers right(5);
  Numbers product(left.size());
  for (const auto& column : columns) {
    for (std::size_t k = 0; k < 5; ++k) right[k].push_back(column[k]);
    for (std::size_t row = 0; row < left.size(); ++row) product[row].push_back(dot(left[row], column));
  }
  shell.write("a", as_csv(left));
  shell.write("b", as_csv(right));
  CHECK(steady_output(shell, "octad matmul a b") == as_csv(product));
  check_refusals(shell, {{"octad matmul a a", "a has 5 columns, but a has 67 rows"},
                         {"printf '1,2\\n3,\\n' | octad matmul - b", "line 2"},
                         {"echo 1e200 >big; octad matmul big big", "too large"}});
}

TEST_CASE("similarity ranks the pairs as plain loops do, across bands") {
  const Shell shell;
  const Numbers rows = whole_numbers(2100, 3, 1000);
  shell.write("rows", as_csv(rows));
  std::vector<std::tuple<double, std::size_t, std::size_t>> best;
  for (std::size_t j = 0; j < rows.size(); ++j) {
    for (std::size_t i = 0; i < j; ++i) {
      const double cosine = dot(rows[i], rows[j]) / std::sqrt(dot(rows[i], rows[i]) * dot(rows[j], rows[j]));
      if (cosine > 0.99) best.emplace_back(-cosine, i, j);
    }
  }
  std::ranges::sort(best);
  std::string expected;
  for (const auto& [cosine, i, j] : best) expected += fmt::format("{}\t{}\t{}\n", i, j, -cosine);
  CHECK((shell.output_of(fmt::format("octad similarity --backend cpu --top {} rows", best.size())) == expected));
  CHECK(shell.output_of("printf '1e300,0\\n0,0\\n-1e-300,0\\n' | octad similarity") == "0\t1\t0\n1\t2\t0\n0\t2\t-1\n");
}

TEST_CASE("a product is rounded before it is added, on every CPU") {
  // With fused multiply-adds, the last digit would be 1.
  CHECK(Shell().output_of("printf '0.1,0.2,0.3\\n0.4,0.5,0.7\\n' | octad similarity") == "0\t1\t0.9860132971832694\n");
}

TEST_CASE("the apps' benchmark agrees with its serial programs") {
  CHECK(Shell().run("octad-app-bench 1 2").status == 0);
}

}  // namespace
}  // namespace octad::test
