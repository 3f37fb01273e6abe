// The part of a parfor's analysis that needs the loop's data, and so happens just before it runs. It finds whether the
// loop can be compiled and how large its results will be, and proves that its iterations are independent.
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
  Shape original;               ///< The shape before the loop.
  Shape allocated = original;   ///< This shape holds whatever the loop may write.
  Shape guaranteed = original;  ///< This shape holds what the loop is sure to write.
  bool is_written = false;
  bool is_surely_written = false;
  bool is_size_read = false;
  bool is_linear = true;  ///< Whether its accesses have one subscript, not two.
};

struct LoopSubscript {
  Interval interval;
  /// An expression for the subscript that depends on the iteration alone, and so can be tabulated before the loop runs.
  /// It is null if there is none.
  const Expression* table;
};

/// An access to one element of a matrix: a read, a write, or both (as in `a(i) += 1`).
struct Access {
  /// In iteration k, the access goes to the element at `offset + k * stride`.
  struct AffineAddress {
    double offset = 0;
    double stride = 0;
    double first = 0;  ///< The access is within bounds in the iterations from `first` to `last`.
    double last = unbounded;
  };

  std::size_t array;
  std::vector<LoopSubscript> subscripts;
  bool reads;
  bool writes;
  bool is_unconditional;       ///< Whether every iteration makes the access.
  bool follows_write = false;  ///< Whether the iteration is sure to have written this element already.

  Shape bounds{};
  std::optional<AffineAddress> address{};
  bool is_checked = true;  ///< Whether its bounds must be checked as the loop runs.
};

/// All that the code generator needs to know about one run of a parfor.
struct LoopPlan {
  const Statement& loop;
  const Iterations& iterations;

  std::map<const Expression*, double> invariants{};
  std::map<const Expression*, const ScalarFunction*> functions{};  ///< The pointer is null for `rand`.
  std::map<const Expression*, Access> accesses{};
  std::map<const Statement*, Kind> assigned_kinds{};
  // These two lists are in the order of the loop's text, so that the same loop gives the same code in any script.
  std::vector<LoopArray> arrays{};
  std::vector<Slot> scalars{};

  double work = 0;  ///< The nodes that one iteration evaluates; `unbounded` if that is unknown.
  /// In a speculative plan, a failed check may only mean that a matrix had to grow further than was foreseen. So the
  /// loop writes to copies, and after a failure it is interpreted instead.
  bool is_speculative = false;
};

/// If the loop cannot be compiled, this throws an `Error` that says why. It changes no variable.
LoopPlan plan_loop(const Statement& loop, const Iterations& iterations, const Workspace& workspace,
                   const Evaluate& evaluate);

/// The second half of `plan_loop`: it proves the accesses independent, sizes the arrays, and finds the addresses.
void lay_out(LoopPlan& plan, const Workspace& workspace);

}  // namespace octad::script
