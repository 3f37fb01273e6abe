#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include "script/interpret/context.hpp"
#include "script/interpret/workspace.hpp"

namespace octad::script {

/// Evaluates an expression, given what `end` refers to in it.
using Evaluate = std::function<Matrix(const Expression&, std::optional<Extent>)>;

/// A parfor that is about to run, with the state of the interpreter that has reached it.
struct PendingLoop {
  const Statement& loop;
  const Iterations& iterations;
  std::uint64_t seed;  ///< Each iteration derives its random numbers from this.
  Workspace& workspace;
  Context& context;
  const Evaluate& evaluate;  ///< Gives the values of the loop's invariants.
};

/// The interpreter offers each parfor to a loop compiler, and interprets those that the compiler declines.
class LoopCompiler {
 public:
  virtual ~LoopCompiler() = default;

  /// Runs the loop as compiled code, or returns false and leaves every variable as it was.
  virtual bool try_run(const PendingLoop& pending) = 0;
  /// Makes a compiler with the same settings for one section of a parsec, since each compiler serves one thread.
  [[nodiscard]] virtual std::unique_ptr<LoopCompiler> for_section() const = 0;
};

/// How many runs of parfor loops were compiled, and how many were interpreted.
struct LoopCounts {
  std::atomic<std::size_t> compiled = 0;
  std::atomic<std::size_t> interpreted = 0;
};

}  // namespace octad::script
