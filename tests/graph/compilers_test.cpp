#include <doctest/doctest.h>

#include <array>
#include <cmath>
#include <numeric>
#include <octad/error.hpp>

#include "device/device_module.hpp"
#include "graph/devices.hpp"
#include "jit/dialect.hpp"
#include "jit/host_compiler.hpp"
#include "jit/nvrtc.hpp"
#include "runtime/engine.hpp"
#include "support/folder.hpp"

namespace octad::test {
namespace {

using doctest::Contains;

std::string function_returning(int number) {
  return std::string("extern \"C\" int answer() { return OFFSET + ").append(std::to_string(number)).append("; }");
}

int answer_of(const std::shared_ptr<detail::Module>& module) {
  return static_cast<const detail::HostModule&>(*module).find<int()>("answer")();
}

constexpr const char* reversing_kernel = R"(
FUNCTION double scaled(double item, double factor) { return sqrt(item) * factor; }
KERNEL(reverse_blocks, 32, (IN_GLOBAL double* items, double factor, uint offset)) {
  SHARED double tile[32];
  IN_GLOBAL double* mine = items + block_in_grid() * 32 + thread_in_block();
  tile[thread_in_block()] = scaled(*mine, factor);
  wait_for_block();
  *mine = tile[31 - thread_in_block()] + offset + grid_blocks();
})";

TEST_CASE("the host's compiler makes modules that are loaded side by side, and again from the cache") {
  const Folder folder;
  detail::HostCompiler compiler;
  REQUIRE(compiler.available());
  for (int round = 0; round < 2; ++round) {
    detail::Jit jit(compiler, detail::CodeCache(folder.path()));
    const auto first = jit.build(function_returning(1), "-O1 -DOFFSET=10");
    const auto second = jit.build(function_returning(2), "-O1 -DOFFSET=10");
    CHECK(answer_of(first) == 11);
    CHECK(answer_of(second) == 12);
    CHECK_THROWS_WITH((void)static_cast<detail::HostModule&>(*first).find<int>("other"), Contains("no other"));
  }
  CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 2);
}

TEST_CASE("bad source, a bad binary and a missing compiler are errors that say why") {
  detail::HostCompiler compiler;
  CHECK_THROWS_WITH_AS(compiler.compile(function_returning(1), ""), Contains("OFFSET"), Error);
  CHECK_THROWS_WITH_AS(compiler.load("no binary"), Contains("cannot load"), Error);
  CHECK_FALSE(detail::HostCompiler("").available());
  CHECK_THROWS_WITH_AS(detail::HostCompiler("").compile("", ""), Contains("no C++ compiler"), Error);
  CHECK_THROWS_WITH_AS(detail::HostCompiler("/no/c++").compile("", ""), Contains("/no/c++: No such file"), Error);
}

TEST_CASE("NVRTC makes a cubin with no driver, or PTX for a GPU that it does not know" *
          doctest::skip(!detail::Nvrtc::available())) {
  detail::Nvrtc nvrtc(75);
  CHECK(nvrtc.compile(detail::as_cuda(reversing_kernel), "")->binary().starts_with("\177ELF"));
  CHECK(detail::Nvrtc(999).compile(detail::as_cuda(reversing_kernel), "")->binary().c_str() == Contains(".target sm_"));
  CHECK(nvrtc.identity() != detail::Nvrtc(90).identity());
  CHECK_THROWS_WITH_AS(nvrtc.compile(detail::as_cuda("\nunknown x;"), ""), Contains("(2): error"), Error);
}

TEST_CASE("one generated kernel runs on every kind of device" * doctest::skip(has_no_device())) {
  Runtime runtime({.workers = 1});
  for (const Backend backend : device_backends(runtime)) {
    detail::DeviceMemory& memory = *engine_of(runtime).devices(backend).devices().front();
    detail::DeviceBuffer pinned(memory, detail::Space::pinned);
    detail::DeviceBuffer items(memory, detail::Space::device);
    const std::span<double> host(pinned.reserve<double>(96), 96);
    std::iota(host.begin(), host.end(), 0);
    const std::array<detail::KernelArgument, 3> arguments{items.reserve<double>(96), 0.5, 7U};

    const auto program = memory.device().build_generated(reversing_kernel);
    const auto queue = memory.device().make_queue();
    queue->copy_in(items.data(), pinned.data(), host.size_bytes());
    program->run(*queue, "reverse_blocks", 3, 32, arguments);
    queue->copy_out(pinned.data(), items.data(), host.size_bytes());
    queue->finish();
    for (unsigned at = 0; at < host.size(); ++at) CHECK(host[at] == std::sqrt(at ^ 31U) * 0.5 + 7 + 3);

    CHECK_THROWS_AS(program->run(*queue, "missing", 3, 32, arguments), Error);
    CHECK_THROWS_WITH_AS(memory.device().build_generated("unknown x;"), Contains("unknown"), Error);
  }
}

}  // namespace
}  // namespace octad::test
