#include <doctest/doctest.h>

#include <octad/asio.hpp>
#include <octad/octad.hpp>
// Asio 1.74 needs <utility> first.
#include <boost/asio/bind_executor.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/use_future.hpp>
#include <thread>

namespace octad::test {
namespace {

const auto parities = map_reduce<std::size_t, int>(
    [](std::size_t index, auto& emit) {
      if (index == 1'000) throw std::range_error("too far");
      emit(index % 2, 1);
    },
    std::plus<>{});

TEST_CASE("async_run completes on its handler's executor, and keeps it from running out of work") {
  Runtime runtime;
  boost::asio::io_context io;
  std::thread::id completed_on;
  const auto handler = [&](const std::exception_ptr& error, const Result<std::size_t, int>& result) {
    CHECK_FALSE(error);
    CHECK(result.size() == 2);
    completed_on = std::this_thread::get_id();
  };
  async_run(runtime, parities, indices(1'000), {}, boost::asio::bind_executor(io, handler));
  io.run();
  CHECK(completed_on == std::this_thread::get_id());
}

TEST_CASE("async_run passes a job's exception to its token") {
  Runtime runtime;
  CHECK_THROWS_AS(async_run(runtime, parities, indices(2'000), {}, boost::asio::use_future).get(), std::range_error);
}

}  // namespace
}  // namespace octad::test
