// The programs on the simulator, which runs in their own process: some of these bring it down.
#include <doctest/doctest.h>

#include <array>
#include <random>

#include "support/refusals.hpp"

namespace octad::test {
namespace {

std::string mixed_text(std::size_t pieces, std::uint64_t seed) {
  constexpr std::array parts{"The",
                             "the",
                             "x1",
                             "'",
                             "''",
                             "\xE2\x80\x99",
                             " ",
                             " ",
                             " ",
                             "\n",
                             "\r\n",
                             "-",
                             "=",
                             "\xC3\x89",
                             "e\xCC\x81",
                             "\xCC\xB8",
                             "\xE2\x80\x94",
                             "\xE9",
                             "\xE6\x97\xA5",
                             "antidisestablishment"};
  std::mt19937_64 random(seed);
  std::string text;
  for (std::size_t piece = 0; piece < pieces; ++piece) {
    const bool plain = piece / 1000 % 2 == 0;
    const std::string_view part = parts.at(random() % parts.size());
    if (!plain || std::ranges::all_of(part, [](unsigned char byte) { return byte < 128; })) text += part;
  }
  return text + std::string(3000, 'W');
}

TEST_CASE("the commands print the same on a device") {
  const Shell shell;
  const std::string text = mixed_text(30'000, 1);
  shell.write("text", text.substr(0, text.size() / 8 * 8));
  for (const std::string command : {"wordcount", "count", "sort --binary u64"}) {
    const std::string expected = shell.output_of("octad " + command + " --backend cpu text text");
    for (const char* const way : {"cuda --grouping hash", "cuda --grouping sort", "cuda --local-store 64K", "all"}) {
      CAPTURE(command);
      CAPTURE(std::string(way));
      CHECK((shell.output_of("cat text | octad " + command + " text - --backend " + way) == expected));
    }
  }
}

TEST_CASE("the papers' apps print the same on a device") {
  const Shell shell;
  std::string table;
  std::string log;
  for (int row = 0; row < 150; ++row) {
    for (int cell = 0; cell < 7; ++cell)
      table += std::to_string((row * 31 + cell) * (row + 7 * cell) % 1009 + 1) + (cell < 6 ? ".25," : "\n");
    log += std::to_string(row % 7) + " - - [now] \"GET /" + std::string(static_cast<std::size_t>(row % 30), 'p') +
           " HTTP/1.1\" 200 1\r\n";
  }
  shell.write("table", table);
  shell.write("log", log + "no request");
  shell.write("image", "P6 30 30 255\n" + table);
  for (const std::string command :
       {"match -n pppp log log", "match -civ -e P -e 3 log", "pageviews log", "histogram image",
        "similarity --top 99 table", "matmul table square", "kmeans -k 5 --no-header table",
        "linreg -x 1 -y 2 --no-header table", "nbody --steps 3 --dt 0.1 --softening 1 --no-header table"}) {
    CAPTURE(command);
    const std::string start = "head -7 table >square; octad " + command;
    CHECK((shell.output_of(start + " --backend cuda") == shell.output_of(start + " --backend cpu")));
  }
  CHECK(shell.output_of("octad ep --backend cuda").c_str() == doctest::Contains(R"("verified":true)"));
}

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

TEST_CASE("the micro-benchmark is verified on a device") {
  const std::string rows =
      Shell().output_of("octad-microbench compare --input-size 64K --repeat 1 --backend cuda --format json");
  CHECK(rows.c_str() == doctest::Contains(R"("backend":"cuda")"));
  CHECK(rows.find(R"("verified":false)") == std::string::npos);
}

TEST_CASE("the comparison with CUB checks its answers, and gives no time for a simulated device") {
  const std::string report = Shell().output_of("octad-gpu-peers 2000");
  CHECK(report.c_str() == doctest::Contains("octad, cuda, sort  agrees"));
  CHECK(report.find(" ms") == std::string::npos);
}

TEST_CASE("the example prints each cluster's size") {
  CHECK(Shell().output_of("example-nearest") == "0 5000\n1 5000\n2 90000\n");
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

}  // namespace
}  // namespace octad::test
