// The analysis of a parfor that needs its data: just before it runs, it finds whether the loop can be compiled, how
// large its results will be, and that its iterations are independent.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "script/compile/interval.hpp"
#include "script/interpret/loop_compiler.hpp"
#include "script/interpret/workspace.hpp"

namespace octad::script {

/// A matrix whose elements the loop uses.
struct LoopArray {
  Slot slot;
  Kind kind;
  Shape original;
  Shape allocated = original;   ///< Holds whatever the loop may write.
  Shape guaranteed = original;  ///< Holds what it is sure to write.
  bool is_written = false;
  bool is_surely_written = false;
  bool is_size_read = false;
  bool is_linear = true;  ///< Its writes have one subscript.
};

struct LoopSubscript {
  Interval interval;
  const Expression* table;  ///< If it is a function of the iteration alone, which can be worked out beforehand.
};

/// A read or write of one element, or both.
struct Access {
  /// Its place is a linear function of the iteration.
  struct AffineAddress {
    double offset = 0;
    double stride = 0;
    double first = 0;  ///< The iterations in which it is within bounds.
    double last = unbounded;
  };

  std::size_t array;
  std::vector<LoopSubscript> subscripts;
  bool reads;
  bool writes;
  bool is_unconditional;       ///< Every iteration makes it.
  bool follows_write = false;  ///< Of the same element, in the same iteration.

  Shape bounds{};
  std::optional<AffineAddress> address{};
  bool is_checked = true;  ///< As the loop runs.
};

struct LoopPlan {
  const Statement& loop;
  const Iterations& iterations;

  std::map<const Expression*, double> invariants{};
  std::map<const Expression*, const ScalarFunction*> functions{};  ///< Null for `rand`.
  std::map<const Expression*, Access> accesses{};
  std::map<const Statement*, Kind> assigned_kinds{};
  // In the order of the loop's text, so that the same text gives the same code in any script.
  std::vector<LoopArray> arrays{};
  std::vector<Slot> scalars{};

  double work = 0;  ///< Of one iteration; unbounded if that is unknown.
  /// A failed check may only mean that a matrix had to grow in a way that was not foreseen.
  bool is_speculative = false;
};

/// Throws an `Error` that says why, if the loop cannot be compiled. It changes nothing.
LoopPlan plan_loop(const Statement& loop, const Iterations& iterations, const Workspace& workspace,
                   const Evaluate& evaluate);

/// Its second half: sizes the arrays, places the accesses, and proves them independent.
void lay_out(LoopPlan& plan, const Workspace& workspace);

}  // namespace octad::script
