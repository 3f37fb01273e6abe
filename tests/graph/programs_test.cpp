#include <doctest/doctest.h>

#include <nlohmann/json.hpp>

#include "graph/devices.hpp"
#include "support/shell.hpp"

namespace octad::test {
namespace {

nlohmann::json checked_rows(const std::string& backend, const std::string& options) {
  auto rows = nlohmann::json::parse(
      Shell().output_of("octad-microbench stream --repeat 1 --format json --backend " + backend + ' ' + options));
  std::string names;
  for (const auto& row : rows) {
    names.append(row["name"].get<std::string>()).append(" ");
    CHECK(row["backend"] == backend);
    CHECK(row["verified"] == true);
    CHECK((row["seconds"] > 0 && row["baseline_seconds"] > 0));
  }
  CHECK(names == "bitonic_sort dct fft matmul filter_bank ");
  return rows;
}

TEST_CASE("the five programs agree with their formulas on the CPU") {
  checked_rows("cpu", "--input-size 203K --workers 3");
  checked_rows("cpu", "--input-size 50K --local-store 64K");
}

TEST_CASE("the five programs agree with their formulas on every device, also in a sweep" *
          doctest::skip(has_no_device())) {
  for (const Backend backend : device_backends(Runtime())) {
    const char* const name = backend == Backend::cuda ? "cuda" : "opencl";
    for (const auto& row : checked_rows(name, "--input-size 41K --compute-threads 3 --memory-threads 5")) {
      REQUIRE(row["sweep"].size() == 1);
      CHECK(row["sweep"][0]["compute_threads"] == 3);
      CHECK(row["sweep"][0]["memory_threads"] == 5);
    }
  }
}

TEST_CASE("options that cannot be met are refused") {
  for (const char* const options : {"--compute-threads 4", "--memory-threads 0", "--input-size 1000T", "--backend all"})
    CHECK(Shell().run(std::string("octad-microbench stream ").append(options)).status == 2);
}

}  // namespace
}  // namespace octad::test
