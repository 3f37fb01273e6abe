// Awaiting jobs from Boost.Asio, with any completion token. Unlike the other headers, this one needs Boost's.
//
//     auto result = co_await octad::async_run(runtime, job, input, {}, boost::asio::use_awaitable);
#pragma once

#include <exception>
#include <memory>
#include <utility>
// Asio 1.74 needs <utility> first.
#include <boost/asio/associated_executor.hpp>
#include <boost/asio/async_result.hpp>
#include <boost/asio/dispatch.hpp>
#include <boost/asio/execution/outstanding_work.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/prefer.hpp>
#include <boost/asio/system_executor.hpp>
#include <octad/octad.hpp>

namespace octad {

namespace detail {

/// A job that a completion handler waits for. It keeps the handler's executor from running out of work.
template <class Handler, class Value>
struct Awaited {
  // The fallback is named, since recent versions of Asio default to an executor that cannot be posted to.
  static auto tracked_executor(const Handler& handler) {
    return boost::asio::prefer(boost::asio::get_associated_executor(handler, boost::asio::system_executor()),
                               boost::asio::execution::outstanding_work_t::tracked);
  }

  explicit Awaited(Handler waiting) : executor(tracked_executor(waiting)), handler(std::move(waiting)) {}

  /// Returns a function that calls the handler with the job's value or error.
  auto completion() {
    Value value;
    try {
      if (!error) value = handle.get();
    } catch (...) {
      error = std::current_exception();
    }
    return [call = std::move(handler), failure = std::move(error), result = std::move(value)]() mutable {
      std::move(call)(std::move(failure), std::move(result));
    };
  }

  decltype(tracked_executor(std::declval<const Handler&>())) executor;
  Handler handler;
  Handle<Value> handle;
  std::exception_ptr error;
};

template <class Value>
struct StartJob {
  template <class Handler, class Job, class Input>
  void operator()(Handler handler, Job job, Input input, RunOptions options) const {
    const auto awaited = as_library([&] { return std::make_shared<Awaited<Handler, Value>>(std::move(handler)); });
    try {
      awaited->handle = submit_input(*runtime, std::move(job), std::move(input), options, NoConsumer{});
      const auto complete = [awaited] { boost::asio::dispatch(awaited->executor, awaited->completion()); };
      as_library([&] { when_done(awaited->handle, complete); });
    } catch (...) {
      awaited->error = std::current_exception();
      awaited->handle = {};  // The handler may free what the job borrows.
      as_library([&] { boost::asio::post(awaited->executor, awaited->completion()); });
    }
  }

  Runtime* runtime;
};

}  // namespace detail

/// Runs a copy of `job`, and completes with `void(std::exception_ptr, Result)` on the handler's executor. A handler
/// without one runs on a thread of the runtime, one handler at a time.
template <class Job, class Input, class Token>
auto async_run(Runtime& runtime, Job job, Input&& input, RunOptions options, Token&& token) {
  auto feeds = detail::checked_input(std::forward<Input>(input));
  using Value =
      decltype(detail::submit_input(runtime, std::move(job), std::move(feeds), options, detail::NoConsumer{}).get());
  return boost::asio::async_initiate<Token, void(std::exception_ptr, Value)>(
      detail::StartJob<Value>{&runtime}, token, std::move(job), std::move(feeds), RunOptions(options));
}

}  // namespace octad
