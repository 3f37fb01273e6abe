// Compares compiled loops with interpreted ones. The number of random loops is a multiple of $OCTAD_SCRIPT_LOOPS.
#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <cstdlib>
#include <sstream>
#include <thread>

#ifdef OCTAD_HAS_CUDA
#include <octad/cuda.cuh>
#endif
#ifdef OCTAD_HAS_OPENCL
#include <octad/opencl.hpp>
#endif
#ifdef OCTAD_SIMULATED
#include <cuda_runtime.h>

#include "script/cublas.hpp"
#endif

#include "device/device.hpp"
#include "jit/dialect.hpp"
#include "jit/nvrtc.hpp"
#include "script/containing.hpp"
#include "script/device_work.hpp"
#include "script/outcome.hpp"
#include "script/random_loop.hpp"
#include "script/runtime_machine.hpp"

namespace octad::test {
namespace {

// OpenBLAS gets one thread, as in the octad command. Its own threads would look like races to ThreadSanitizer.
const int blas_threads = setenv("OPENBLAS_NUM_THREADS", "1", 1);  // NOLINT(concurrency-mt-unsafe)

std::uint64_t number_from(const char* variable, std::uint64_t otherwise) {
  const char* const text = secure_getenv(variable);
  return text != nullptr ? std::stoull(text) : otherwise;
}

std::vector<std::uint64_t> seeds(std::uint64_t count) {
  std::vector<std::uint64_t> all(count * number_from("OCTAD_SCRIPT_LOOPS", OCTAD_USUAL_LOOPS));
  for (std::uint64_t next = number_from("OCTAD_TEST_SEED", 1) << 32; std::uint64_t & seed : all) seed = next++;
  return all;
}

ScriptOutcome compiled(std::string_view code, Runtime& runtime, Backend backend = Backend::cpu,
                       script::Compiling compiling = script::Compiling::always) {
  script::RuntimeMachine machine(runtime, {.backend = backend});
  return {code, machine, {compiling}};
}

/// The text up to "close:" must be the same, and the numbers after it nearly so. An error must be on the same line.
void check_agreement(const ScriptOutcome& actual, const ScriptOutcome& expected) {
  CHECK(actual.error.substr(0, actual.error.find(':')) == expected.error.substr(0, expected.error.find(':')));
  const std::size_t exact = std::min(expected.text.find("close:"), expected.text.size());
  REQUIRE(actual.text.substr(0, exact) == expected.text.substr(0, exact));
  std::istringstream actual_rest(actual.text.substr(exact));
  std::istringstream expected_rest(expected.text.substr(exact));
  for (std::string got, wanted; expected_rest >> wanted;) {
    REQUIRE((actual_rest >> got).good());
    if (got != wanted) CHECK(std::stod(got) == doctest::Approx(std::stod(wanted)).epsilon(1e-12));
  }
}

void check_random_loops(Runtime& runtime, Backend backend, std::uint64_t count) {
  std::size_t compiled_loops = 0;
  for (const std::uint64_t seed : seeds(count)) {
    const std::string code = random_loop(seed);
    CAPTURE(code);
    const ScriptOutcome outcome = compiled(code, runtime, backend);
    CAPTURE(outcome.error);
    check_agreement(outcome, interpreted(code));
    compiled_loops += outcome.compiled;
  }
  CHECK(4 * compiled_loops >= seeds(count).size());
}

TEST_CASE("random loops give the same results compiled and interpreted") {
  Runtime runtime({.workers = 3});
  check_random_loops(runtime, Backend::cpu, 8);
}

/// doctest asks this before `main`, which is too soon to make a `Runtime` or to use the simulator's globals.
bool has_device() {
#ifdef OCTAD_SIMULATED
  return true;
#else
  return std::ranges::any_of(std::array{detail::find_opencl_devices, detail::find_cuda_devices}, [](auto find) {
    try {
      return find != nullptr && !find().empty();
    } catch (const Error&) {
      return false;
    }
  });
#endif
}

TEST_CASE("random loops give the same results on each device" * doctest::skip(!has_device())) {
  Runtime runtime({.workers = 2});
  std::size_t tested = 0;
  for (const auto& status : runtime.info().backends) {
    if (status.backend == Backend::cpu || !status.available) continue;
    check_random_loops(runtime, status.backend, 2);
    ++tested;
  }
  CHECK(tested > 0);
}

TEST_CASE("NVRTC compiles the code of random loops" * doctest::skip(!detail::Nvrtc::available())) {
  std::size_t built = 0;
  for (const std::uint64_t seed : seeds(2)) {
    PlainMachine machine;
    machine.wants_device_code = true;
    const ScriptOutcome outcome(random_loop(seed), machine, {});
    if (machine.source.empty()) continue;
    const std::string source = detail::as_cuda(script::source_for_block(machine.source, 256));
    CHECK(detail::Nvrtc(75).compile(source, "")->binary().starts_with("\177ELF"));
    ++built;
  }
  CHECK(built > 0);
}

TEST_CASE("no loop with a dependence is compiled") {
  std::size_t proven = 0;
  std::size_t dependent = 0;
  for (const std::uint64_t seed : seeds(200)) {
    const std::string code = random_subscripts(seed);
    CAPTURE(code);
    PlainMachine machine;
    const bool has_dependence =
        ScriptOutcome(code, machine, {script::Compiling::always}).error.find("dependence") != std::string::npos;
    CHECK((machine.source.empty() || !has_dependence));
    proven += machine.source.empty() ? 0U : 1U;
    dependent += has_dependence ? 1U : 0U;
  }
  CHECK(std::min(proven, dependent) > 20);
}

TEST_CASE("the usual patterns of subscripts are shown to be independent") {
  for (const std::string body : {"a(i) = a(i) + x(end + 1 - i);", "a(2 * i) = a(2 * i - 1);", "a(i + n) = a(i);",
                                 "k = 3 * i; a(k) = 1; a(k - 1) = 2;", "for j = 1:4, a(4 * (i - 1) + j) = j; end",
                                 "for j = 1:4, a(i + n * (j - 1)) = j; end", "for j = 4 * i - 3:4 * i, a(j) = i; end",
                                 "for j = 2:i, m(i, j) = m(i, j - 1) + 1; end", "m(mod(i, 3) + 1, i) += 1;",
                                 "a(x(i)) = i;", "k = i^2; a(k) = 1;", "for j = 1:size(m, 2), m(i, j) = m(i, end); end",
                                 "if i > 2, b(i) = 1; else b(i) = 2; end, a(i) = b(i);"}) {
    CAPTURE(body);
    PlainMachine machine;
    const ScriptOutcome outcome("n = 9; x = n:-1:1; a = ones(1, 18); m = ones(n); parfor i = 1:n, " + body + " end",
                                machine, {script::Compiling::always});
    CHECK(outcome.error == "");
    CHECK(outcome.warnings == Containing{"no C++ compiler"});
  }
}

TEST_CASE("a loop's code holds none of its names, bounds or data") {
  const auto source_of = [](const std::string& before) {
    PlainMachine machine;
    const ScriptOutcome outcome(
        before + "; parfor i = first:last, mine = secret(i) * gain; total += mine; result(i) = mine; end", machine,
        {script::Compiling::always});
    return machine.source;
  };
  const std::string source = source_of("first = 1; last = 5; secret = 1:5; gain = 2; total = 0");
  CHECK(source == source_of("result = ones(99, 1); total = 7; gain = 0.5; secret = rand(9); last = 77; first = 3"));
  CHECK(source == Containing{"parfor"});
  for (const char* const name : {"secret", "gain", "mine"}) CHECK(source.find(name) == std::string::npos);
}

TEST_CASE("a compiled loop leaves what a plain one would") {
  Runtime runtime({.workers = 2});
  for (const char* const code :
       {"parfor i = 1:900, if i < 4, a(i, 2 * i) = i; b(i) = i > 1; end, if i < 0, pi(i) = 1; end, end, a, b, pi",
        "a = 1:3; b = a; parfor i = 1:3, a(i) = -a(i); for j = 1:3 - i, end, end, a, b, j",
        "parfor i = 1:3, for j = 1:i, t = i * j; end, a(i) = t; end, a",
        "parfor x = 0:0.1:0.3, last = x; end, printf('%.17g ', last, x)",
        "s = 0; parfor i = 1:15, s += (floor(log10(10^i)) == i) + (log2(2^i) == i) + mod(7^i, 10); end, s"}) {
    CAPTURE(code);
    const ScriptOutcome outcome = compiled(code, runtime);
    CHECK(outcome.compiled == 1);
    check_agreement(outcome, interpreted(code));
  }
}

TEST_CASE("a loop that outgrows its plan is rolled back and interpreted") {
  Runtime runtime({.workers = 2});
  const ScriptOutcome outcome =
      compiled("a = zeros(3, 1); x = [1 1 3]; parfor i = 1:3, a(i, 1) += 1; a(i, x(i)) = a(i, 1); end, printf('%d', a)",
               runtime);
  CHECK(outcome.text == "111000001");
  CHECK(outcome.interpreted == 1);
}

TEST_CASE("a compiled loop names the first iteration that fails") {
  Runtime runtime({.workers = 3});
  const auto error_of = [&](const std::string& body) {
    return compiled("x = ones(1, 5e5);\nparfor i = 0:1e6\n" + body + "\nend", runtime, Backend::cpu,
                    script::Compiling::automatic)
        .error;
  };
  CHECK(error_of("a(i) = 1;") ==
        "line 3: an index is out of range: `a` is 1x1000000, and indices are whole numbers from 1 (at i = 0)");
  CHECK(error_of("t = x(i + 1);") == Containing{"(at i = 500000)"});
  CHECK(error_of("t = x(i + 1);\nt = sqrt(123456 - i);") ==
        "line 4: the result of `sqrt` would be complex (at i = 123457)");
  CHECK(error_of("if i < 777, t = i; end\nu = t;") ==
        Containing{"line 4: dependence between iterations: one reads `t`"});
  CHECK(error_of("while x(i) >= 0, end") == Containing{"line 3: an index"});
}

TEST_CASE("a loop is compiled once it is hot") {
  Runtime runtime({.workers = 2});
  const auto compiled_in = [&](const char* code) {
    return compiled(code, runtime, Backend::cpu, script::Compiling::automatic).compiled;
  };
  CHECK(compiled_in("parfor i = 1:1e3, a(i) = i; end") == 0);
  CHECK(compiled_in("parfor i = 1:1e6, a(i) = i; end") == 1);
  CHECK(compiled_in("for k = 1:20, parfor i = 1:2e4, a(i) = i; end, end") == 4);
  CHECK(compiled_in("parfor i = 1:2, for j = 1:3, a(i) = j; end, end") == 0);
  CHECK(compiled_in("parfor i = 1:2, for j = 1:1e6, a(i) = j; end, end") == 1);
}

TEST_CASE("the number of workers changes no bit of a result") {
  const char* const code =
      "s = 0; parfor i = 1:300001, a(i) = sin(i + rand); s += a(i); end\n"
      "m = rand(600, 20) * rand(20, 530); printf('%.17g ', s, sum(a), sum(sum(m)))";
  Runtime one({.workers = 1});
  Runtime many({.workers = 5});
  CHECK(compiled(code, one).text == compiled(code, many).text);
  check_agreement(compiled("x = (1:600)'; y = 1:530; m = [x x] * [y; y]; disp(all(all(m == 2 * x .* y)))", many),
                  interpreted("disp(1)"));
}

TEST_CASE("sections run in parallel, and print in order") {
  Runtime runtime({.workers = 2});
  script::RuntimeMachine machine(runtime, {});
  std::atomic<int> arrived = 0;
  const auto meet = [&] {
    for (++arrived; arrived < 2;) std::this_thread::yield();
    return false;
  };
  CHECK(ScriptOutcome("parsec, for k = 1, disp(1), end; for k = 2, disp(k), end; endsec; k", machine,
                      {.is_abandoned = meet})
            .text == "1\n2\nk = 2\n");

  const ScriptOutcome failed = compiled("parsec\ndisp(1)\nerror('first')\ndisp(3)\nwhile true, end\nendsec", runtime);
  CHECK(failed.text == "1\n");
  CHECK(failed.error == "line 3: first");
}

#ifdef OCTAD_SIMULATED
TEST_CASE("on CUDA, large products go to cuBLAS, and each section's loop to a stream") {
  std::atomic<int> products = 0;
  const char* const code =
      "a = floor(rand(130, 90) * 9); b = floor(rand(90, 110) * 9);\n"
      "parsec, c = a * b; d = b' * a'; parfor i = 1:9000, x(i) = a(i); end; parfor i = 1:9, y(i) = b(i); end; endsec\n"
      "printf('%d ', c, d, x, y)";
  Runtime runtime({.workers = 3});
  check_agreement(compiled(code, runtime, Backend::cuda), interpreted(code));  // Here cuBLAS fails to start.
  queue_for_cublas = [&](void* stream, std::function<void()> work) {
    ++products;
    return static_cast<int>(simulator::launch(static_cast<cudaStream_t>(stream), {1, 1, 0, std::move(work)}));
  };
  const ScriptOutcome outcome = compiled(code, runtime, Backend::cuda);
  queue_for_cublas = nullptr;
  check_agreement(outcome, interpreted(code));
  CHECK(products == 2);
  CHECK(cublas_handles == 1);
  CHECK(outcome.compiled == 2);
}
#endif

}  // namespace
}  // namespace octad::test
