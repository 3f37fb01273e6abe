// Tests of the programs on a GPU or on the simulator. That runs inside each program's own process, so a case may safely
// crash it.
#include "device/commands.hpp"

#include <doctest/doctest.h>

#include <array>
#include <map>
#include <nlohmann/json.hpp>

#include "support/refusals.hpp"

namespace octad::test {
namespace {

TEST_CASE("the commands print the same on a device") { check_text_commands("cuda"); }

TEST_CASE("the papers' apps print the same on a device") {
  check_apps("cuda", portable_apps);
  check_apps("cuda", std::array{"pageviews log", "linreg -x 1 -y 2 --no-header long",
                                "nbody --steps 3 --dt 0.1 --softening 1 --no-header table"});
  CHECK(Shell().output_of("octad ep --backend cuda").c_str() == doctest::Contains(R"("verified":true)"));
}

TEST_CASE("the micro-benchmark is verified on a device") { check_microbench("cuda"); }

#ifdef OCTAD_SIMULATED
TEST_CASE("the commands name what keeps them from a device") {
  const Shell shell;
  shell.write("odd", "123456789");
  CHECK(shell.output_of("octad info").c_str() == doctest::Contains("cuda      simulated"));
  check_refusals(shell, {
                            {"OCTAD_SIM_DEVICES=0 octad count --backend cuda odd", "no NVIDIA driver"},
                            {"OCTAD_SIM_FAIL=1 octad count --backend cuda odd", "CUDA cannot"},
                            {"octad sort --backend cuda odd", "no CUDA kernels"},
                            {"octad sort --binary u64 --backend cuda odd", "odd: its 9 bytes"},
                        });
}

TEST_CASE("the comparison with CUB checks its answers, and gives no time for a simulated device") {
  const std::string report = Shell().output_of("octad-gpu-peers 2000");
  CHECK(report.c_str() == doctest::Contains("octad, cuda, sort  agrees"));
  CHECK(report.find(" ms") == std::string::npos);
}

TEST_CASE("the examples print each cluster's size, and how many squares have each number of roots") {
  CHECK(Shell().output_of("example-nearest") == "0 5000\n1 5000\n2 90000\n");
  std::map<unsigned, unsigned> roots;
  for (unsigned number = 0; number < 5040; ++number) ++roots[number * number % 5040];
  std::map<unsigned, unsigned> census;
  for (const auto& square : roots) ++census[square.second];
  std::string expected;
  for (const auto& [count, squares] : census)
    expected += std::to_string(squares) + " squares have " + std::to_string(count) + " roots\n";
  CHECK(Shell().output_of("example-chain") == expected);
}

TEST_CASE("kmeans sends its points once, linreg fills the grid, and histogram counts in shared memory") {
  constexpr int rows = 60'000;
  const Shell shell;
  std::string table;
  for (int row = 0; row < rows; ++row)
    table += std::to_string(row * 7 % 1001) + ',' + std::to_string(row * 13 % 997) + '\n';
  shell.write("table", table);
  const auto counts_of = [&](const std::string& command) {
    return nlohmann::json::parse(shell.output_of("OCTAD_SIM_COUNTS=counts OCTAD_SIM_MULTIPROCESSORS=2 octad " +
                                                 command + " --backend cuda >out && cat counts"));
  };
  // Each iteration sends each point's cluster, and the centres.
  const int sent = counts_of("kmeans -k 4 --max-iterations 4 --no-header table").at("bytes_in");
  CHECK(nlohmann::json::parse(shell.output_of("cat out")).at("iterations") == 4);
  CHECK(sent < rows * (2 * 8 + 4 * 4) + 4096);
  CHECK(counts_of("linreg -x 1 -y 2 --no-header table").at("largest_grid") == 8);
  shell.write("image.ppm", "P6 400 400 255\n" + table.substr(0, 100'000) + std::string(380'000, 'x'));
  CHECK(counts_of("histogram image.ppm").at("global_atomics") < 400 * 400 / 10);
}

TEST_CASE("the simulator exposes a missing barrier, a missing event wait and a non-atomic insert") {
  const Shell shell;
  shell.write("text", mixed_text(20'000, 2));
  const std::string expected = shell.output_of("octad count --backend cpu text");
  for (const std::string plant : {"", "missing-barrier", "missing-event-wait", "non-atomic-insert"}) {
    CAPTURE(plant);
    const std::string settings = "OCTAD_SIM_PLANT=" + plant + " OCTAD_SIM_SEED=";
    int caught = 0;
    for (const std::string seed : {"1", "2", "3"}) {
      const Shell::Outcome outcome = shell.run(settings + seed + " octad count --backend cuda text");
      caught += outcome.status != 0 || outcome.out != expected;
    }
    CHECK((caught != 0) == !plant.empty());
  }
}
#endif

}  // namespace
}  // namespace octad::test
