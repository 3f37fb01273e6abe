#include <doctest/doctest.h>

#include <nlohmann/json.hpp>

#include "device/opencl/cost_model.hpp"
#include "support/refusals.hpp"

namespace octad::test {
namespace {

using detail::Configuration;

detail::DeviceProfile small_fpga() {
  return {.name = "an FPGA",
          .megahertz = 245,
          .megahertz_lost = 79,
          .cycles = {1, 3, 32, 7, 5, 14, 28},
          .local_atomic_cycles = 1,
          .local_table_cycles = 1,
          .global_atomic_cycles = 35,
          .memory_cycles = 35,
          .unit_memory_parallelism = 4,
          .memory_parallelism = 4,
          .transaction_bytes = 64,
          .compute_units = 8,
          .local_bytes = 1 << 20,
          .resources = {{.fixed = {0.2, 0.1, 0},
                         .compute_unit = {0.2, 0.1, 0.1},
                         .unrolled_copy = {0.01, 0, 0.2},
                         .local_table = {0, 0.2, 0}}}};
}

detail::KernelLoad sum_by_key(double folded_share) {
  return {.items = 1e6,
          .pairs = 1e6,
          .groups = 1e3,
          .folded_share = folded_share,
          .item_bytes = 16,
          .node_bytes = 32,
          .slot_bytes = 32,
          .key_words = 4,
          .atomics_per_fold = 2};
}

TEST_CASE("the model follows the paper's three equations") {
  const detail::Estimate found = estimate(small_fpga(), sum_by_key(0.5), {true, 4, 1});
  CHECK(found.utilisation == doctest::Approx(0.7));  // The DSP blocks are the fullest resource.
  CHECK(found.megahertz == doctest::Approx(245 - 79 * 0.7));
  CHECK(found.memory_cycles == doctest::Approx(35 * (1e6 / 4 + 4 * 5e5) / 4));
  CHECK(found.seconds * found.megahertz * 1e6 == doctest::Approx(std::max(found.memory_cycles, found.compute_cycles)));
}

TEST_CASE("no configuration takes more than 95% of any resource") {
  std::vector<Configuration> fitting;
  for (const auto& found : rank_configurations(small_fpga(), sum_by_key(0.5))) fitting.push_back(found.configuration);
  CHECK(fitting.size() == 12);
  CHECK(std::ranges::count(fitting, Configuration{false, 1, 3}) == 1);
  CHECK(std::ranges::count(fitting, Configuration{true, 1, 3}) == 0);
  CHECK(std::ranges::count(fitting, Configuration{false, 8, 1}) == 0);
}

TEST_CASE("the model picks local memory only for keys that repeat, and keeps to what is given") {
  CHECK(pick_from(rank_configurations(small_fpga(), sum_by_key(0.99))).local_memory);
  CHECK_FALSE(pick_from(rank_configurations(small_fpga(), sum_by_key(0))).local_memory);
  CHECK((pick_from(rank_configurations(small_fpga(), sum_by_key(0.99), {false, 3, 1})) == Configuration{false, 3, 1}));
}

TEST_CASE("tune ranks the paper's FPGA from the user's resource figures") {
  const Shell shell;
  const std::string part = R"({"logic": 0.2, "memory": 0.1, "dsp": 0})";
  shell.write("parts", R"({"fixed":)" + part + R"(,"compute_unit":)" + part + R"(,"unrolled_copy":)" + part +
                           R"(,"local_table":)" + part + "}");
  const std::string tune = "octad-microbench tune --input-size 64K --profile stratix-v --resources parts --watts 25";
  const auto rows = nlohmann::json::parse(shell.output_of(tune + " --format json --save-profile saved"));
  CHECK(rows.size() == 6);
  for (const auto& row : rows) {
    CHECK(row["megahertz"].get<double>() == doctest::Approx(245 - 79 * row["utilisation"].get<double>()));
    CHECK(row["estimated_joules"].get<double>() ==
          doctest::Approx(25 * row["predicted_seconds"].get<double>()).scale(0));
  }
  CHECK(shell.output_of(tune).c_str() == doctest::Contains("The energy is an estimate"));
  CHECK(nlohmann::json::parse(shell.output_of(tune + " --format json --profile saved")) == rows);

  check_refusals(shell, {{"octad-microbench tune --profile stratix-v", "needs --resources"},
                         {tune + " --measure", "cannot build an FPGA's"},
                         {tune + " --backend cpu", "--backend opencl"},
                         {tune + " --profile missing", "missing"},
                         {tune + " --profile parts", R"(parts: "megahertz" must be a number)"},
                         {tune + " --resources saved", R"(saved: in "fixed": "logic" must be)"},
                         {"echo '[' >cut; " + tune + " --profile cut", "cut: it is no JSON object"},
                         {"sed s/0.2/0.5/g parts >large; " + tune + " --resources large", "no configuration fits"}});
}

TEST_CASE("tune measures the device, and runs each configuration beside its prediction") {
  const Shell shell;
  const std::string tune = "octad-microbench tune --input-size 64K --format json ";
  const auto predicted = nlohmann::json::parse(shell.output_of(tune + "--save-profile saved"));
  CHECK(std::ranges::count_if(predicted, [](const auto& row) { return row["picked"] == true; }) == 1);

  // With one compute unit and no local memory, there are few enough configurations to build them all.
  auto profile = nlohmann::json::parse(shell.read("saved"));
  CHECK(profile["global_atomic_cycles"] > 0);
  profile.update({{"compute_units", 1}, {"local_bytes", 0}});
  shell.write("saved", profile.dump());
  const auto rows = nlohmann::json::parse(shell.output_of(tune + "--profile saved --measure --repeat 1"));
  CHECK(rows.size() == 4);
  CHECK(
      std::ranges::all_of(rows, [](const auto& row) { return row["measured_seconds"] > 0 && row["over_best"] >= 1; }));
}

}  // namespace
}  // namespace octad::test
