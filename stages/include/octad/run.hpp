// Running a job: to its end, or in the background.
//
//     const auto result = octad::run(runtime, job, input);
//     auto handle = octad::submit(runtime, job, input, {.priority = 1});
#pragma once

#include <memory>
#include <octad/detail/map_kernels.hpp>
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
                                          const RunOptions& options, PieceConsumer consumer);

struct SubmittedJob {
  std::shared_ptr<Call> call;
  std::shared_ptr<const ResultData> result;  // Filled in when the job ends.
};

SubmittedJob submit_job(Runtime& runtime, std::shared_ptr<const Kernels> kernels, std::vector<FeedSpec>&& feeds,
                        const RunOptions& options, PieceConsumer consumer);

template <class Job>
using ResultOf = Result<KeyOfJob<Job>, Reduced<Job>>;

struct NoConsumer {};

template <class Job, class Consume>
PieceConsumer piece_consumer([[maybe_unused]] Consume consume) {
  if constexpr (std::is_same_v<Consume, NoConsumer>) {
    return {};
  } else {
    static_assert(std::is_invocable_v<Consume&, ResultOf<Job>>, "octad: `consume` must take the job's Result");
    // The consumer is shared, since a std::function cannot hold one that can only be moved.
    return [held = std::make_shared<Consume>(std::move(consume))](std::shared_ptr<const ResultData> piece) {
      (*held)(ResultOf<Job>(std::move(piece)));
    };
  }
}

/// Stands in where a `static_assert` has failed, so that no second error follows it.
using NoResult = Result<int, int>;

template <class Job, class... Access>
consteval bool can_run() {
  if constexpr (sizeof...(Access) != 0) return check_job<Job, Access...>();
  return false;
}

/// The `machine` is a `Runtime` or a `Cluster`.
template <class Job, class... Access>
auto run_input(auto& machine, const Job& job, Input<Access...> input, const RunOptions& options, auto consume) {
  if constexpr (can_run<Job, Access...>()) {
    const MapKernels<Job, Access...> kernels(job);
    return ResultOf<Job>(as_library([&] {
      return run_job(machine, kernels, std::move(input.feeds), options, piece_consumer<Job>(std::move(consume)));
    }));
  } else {
    return NoResult();
  }
}

/// A submitted job, with the kernels that refer to it.
template <class Job, class... Access>
struct OwnedJob {
  explicit OwnedJob(Job&& moved) : job(std::move(moved)) {}

  Job job;
  MapKernels<Job, Access...> kernels{job};
};

template <class Job, class... Access>
auto submit_input(Runtime& runtime, Job job, Input<Access...> input, const RunOptions& options, auto consume) {
  if constexpr (can_run<Job, Access...>()) {
    return as_library([&] {
      auto outcome = std::make_shared<Outcome<ResultOf<Job>>>();
      auto owned = std::make_shared<OwnedJob<Job, Access...>>(std::move(job));
      const Kernels* const kernels = &owned->kernels;
      SubmittedJob submitted = submit_job(runtime, {std::move(owned), kernels}, std::move(input.feeds), options,
                                          piece_consumer<Job>(std::move(consume)));
      outcome->emplace(std::move(submitted.result));
      return Handle<ResultOf<Job>>(std::move(submitted.call), std::move(outcome));
    });
  } else {
    return Handle<NoResult>();
  }
}

template <class Job>
concept ReturnsItsSpan = ReducesToOne<Job> && (std::is_same_v<Reduced<Job>, std::span<const ValueOfJob<Job>>> ||
                                               std::is_same_v<Reduced<Job>, ValuesOf<Job>>);

template <class Job>
concept CannotNarrow = Has_combine<Job> && !ReturnsItsSpan<Job> && requires(Job& job, const ValueOfJob<Job>& value) {
  job.narrow(value);
} && !requires(const Job& job, const ValueOfJob<Job>& value) { job.narrow(value); };

}  // namespace detail

/// Runs `job` over `input`, and returns its `Result`. The calling thread may take part.
template <class Job, class Input>
auto run(Runtime& runtime, const Job& job, Input&& input, const RunOptions& options = {}) {
  return detail::run_input(runtime, job, detail::checked_input(std::forward<Input>(input)), options,
                           detail::NoConsumer{});
}

/// Hands the front of the result to `consume(Result piece)` as it is finished, in order and one piece at a time, and
/// returns the rest.
template <class Job, class Input, class Consume>
auto run(Runtime& runtime, const Job& job, Input&& input, const RunOptions& options, Consume consume) {
  return detail::run_input(runtime, job, detail::checked_input(std::forward<Input>(input)), options,
                           std::move(consume));
}

/// Starts a copy of `job`, and returns a `Handle` to its `Result` at once.
template <class Job, class Input>
[[nodiscard]] auto submit(Runtime& runtime, Job job, Input&& input, const RunOptions& options = {}) {
  return detail::submit_input(runtime, std::move(job), detail::checked_input(std::forward<Input>(input)), options,
                              detail::NoConsumer{});
}

template <class Job, class Input, class Consume>
[[nodiscard]] auto submit(Runtime& runtime, Job job, Input&& input, const RunOptions& options, Consume consume) {
  return detail::submit_input(runtime, std::move(job), detail::checked_input(std::forward<Input>(input)), options,
                              std::move(consume));
}

// A warning from inside an installed header is not shown. So a job that deserves one gets overloads of its own, whose
// warning comes from the caller's line.
#define OCTAD_WARN_OF(Trap, message)                                                                                  \
  template <detail::Trap Job, class Input>                                                                            \
  [[deprecated(message)]] auto run(Runtime& runtime, const Job& job, Input&& input, const RunOptions& options = {}) { \
    return detail::run_input(runtime, job, detail::checked_input(std::forward<Input>(input)), options,                \
                             detail::NoConsumer{});                                                                   \
  }                                                                                                                   \
  template <detail::Trap Job, class Input, class Consume>                                                             \
  [[deprecated(message)]] auto run(Runtime& runtime, const Job& job, Input&& input, const RunOptions& options,        \
                                   Consume consume) {                                                                 \
    return detail::run_input(runtime, job, detail::checked_input(std::forward<Input>(input)), options,                \
                             std::move(consume));                                                                     \
  }                                                                                                                   \
  template <detail::Trap Job, class Input>                                                                            \
  [[deprecated(message), nodiscard]] auto submit(Runtime& runtime, Job job, Input&& input,                            \
                                                 const RunOptions& options = {}) {                                    \
    return detail::submit_input(runtime, std::move(job), detail::checked_input(std::forward<Input>(input)), options,  \
                                detail::NoConsumer{});                                                                \
  }                                                                                                                   \
  template <detail::Trap Job, class Input, class Consume>                                                             \
  [[deprecated(message), nodiscard]] auto submit(Runtime& runtime, Job job, Input&& input, const RunOptions& options, \
                                                 Consume consume) {                                                   \
    return detail::submit_input(runtime, std::move(job), detail::checked_input(std::forward<Input>(input)), options,  \
                                std::move(consume));                                                                  \
  }

OCTAD_WARN_OF(ReturnsItsSpan,
              "octad: the span that reduce is given lasts only for that call: return a std::vector of its values")
OCTAD_WARN_OF(CannotNarrow, "octad: this job's `narrow` is ignored: declare it const")
#undef OCTAD_WARN_OF

}  // namespace octad
