#pragma once

#include <memory>
#include <octad/detail/job_kernels.hpp>
#include <octad/detail/out_of_memory.hpp>
#include <octad/handle.hpp>
#include <octad/inputs.hpp>
#include <octad/options.hpp>
#include <octad/result.hpp>
#include <octad/runtime.hpp>
#include <utility>

namespace octad {

namespace detail {

std::shared_ptr<const ResultData> run_job(Runtime& runtime, const Kernels& kernels, std::vector<FeedSpec>&& feeds,
                                          const RunOptions& options);

struct SubmittedJob {
  std::shared_ptr<Submission> submission;
  std::shared_ptr<const ResultData> result;  // Filled in when the job ends.
};

SubmittedJob submit_job(Runtime& runtime, std::unique_ptr<const Kernels> kernels, std::vector<FeedSpec>&& feeds,
                        const RunOptions& options);

template <class Job>
using ResultOf = Result<KeyOfJob<Job>, Reduced<Job>>;

/// Stands in where a `static_assert` has failed, so that no second error follows it.
using NoResult = Result<int, int>;

template <class Job, class... Access>
consteval bool can_run() {
  if constexpr (sizeof...(Access) != 0) return check_job<Job, Access...>();
  return false;
}

template <class Job, class... Access>
auto run(Runtime& runtime, const Job& job, Input<Access...> input, const RunOptions& options) {
  if constexpr (can_run<Job, Access...>()) {
    const MapKernels<const Job&, Access...> kernels(job);
    return ResultOf<Job>(as_library([&] { return run_job(runtime, kernels, std::move(input.feeds), options); }));
  } else {
    return NoResult();
  }
}

template <class Job, class... Access>
auto submit(Runtime& runtime, Job job, Input<Access...> input, const RunOptions& options) {
  if constexpr (can_run<Job, Access...>()) {
    return as_library([&] {
      auto outcome = std::make_shared<Outcome<ResultOf<Job>>>();
      auto kernels = std::make_unique<const MapKernels<Job, Access...>>(std::move(job));
      SubmittedJob submitted = submit_job(runtime, std::move(kernels), std::move(input.feeds), options);
      outcome->emplace(std::move(submitted.result));
      return Handle<ResultOf<Job>>(std::move(submitted.submission), std::move(outcome));
    });
  } else {
    return Handle<NoResult>();
  }
}

}  // namespace detail

/// Runs `job` over `input`, and returns its `Result`. The calling thread may take part.
template <class Job, class Input>
auto run(Runtime& runtime, const Job& job, Input&& input, const RunOptions& options = {}) {
  return detail::run(runtime, job, detail::checked_input(std::forward<Input>(input)), options);
}

/// Starts a copy of `job`, and returns a `Handle` to its `Result` at once.
template <class Job, class Input>
[[nodiscard]] auto submit(Runtime& runtime, Job job, Input&& input, const RunOptions& options = {}) {
  return detail::submit(runtime, std::move(job), detail::checked_input(std::forward<Input>(input)), options);
}

}  // namespace octad
