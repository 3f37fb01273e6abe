#include "script/compile/compiled_loop.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "script/interpret/indexing.hpp"
#include "script/interpret/scalar.hpp"

namespace octad::script {
namespace {

class CompiledRun {
 public:
  CompiledRun(const LoopPlan& plan, const GeneratedLoop& loop, Workspace& workspace)
      : plan_(plan), loop_(loop), workspace_(workspace) {}

  bool run(const CompiledKernel& compiled) {
    if (!allocate_results()) return false;
    totals_ = compiled(arrays_, {});
    if (!Kernel::has_failed(totals_) && !fold_in_start() && !run_in_order(compiled)) return false;
    if (Kernel::has_failed(totals_)) {
      if (plan_.is_speculative) return false;
      report_failure();
    }
    for (const LoopArray& array : plan_.arrays) {
      if (array.is_written) commit_array(array);
    }
    for (const Slot slot : plan_.scalars) commit_scalar(slot);
    workspace_[counter()] = plan_.iterations.at(plan_.iterations.count() - 1);
    return true;
  }

 private:
  [[nodiscard]] Slot counter() const { return plan_.loop.targets.front().slot; }

  /// The totals before the loop: each reduction's variable, and the identity for the other accumulators.
  [[nodiscard]] std::vector<double> start() const {
    std::vector<double> totals = loop_.kernel.empty_totals();
    for (const Slot slot : plan_.scalars) {
      if (plan_.loop.info.reductions.contains(slot)) totals[loop_.accumulators.at(slot)] = workspace_[slot][0];
    }
    return totals;
  }

  /// Adds the variables' values to the lanes' totals. Returns false if a sum or product has left the range of doubles,
  /// which in the loop's own order it might not.
  bool fold_in_start() {
    const std::vector<double> lanes = totals_;
    const std::vector<double> before = start();
    for (std::size_t i = 0; i < lanes.size(); ++i) {
      const Fold fold = loop_.kernel.folds[i];
      if (fold == Fold::min) totals_[i] = smaller(before[i], lanes[i]);
      if (fold == Fold::max) totals_[i] = larger(before[i], lanes[i]);
      if (fold == Fold::sum) totals_[i] += before[i];
      if (fold == Fold::product) totals_[i] *= before[i];
      if (fold == Fold::sum && !std::isfinite(totals_[i])) return false;
      if (fold == Fold::product && !(std::isnormal(totals_[i]) && std::isnormal(lanes[i]))) return false;
    }
    return true;
  }

  bool run_in_order(const CompiledKernel& compiled) {
    if (!allocate_results()) return false;
    totals_ = compiled(arrays_, start());
    return !totals_.empty();
  }

  /// Whether a second run would find the array changed by the first.
  [[nodiscard]] bool may_be_read_again(const LoopArray& array) const {
    const auto may_overflow = [](Fold fold) { return fold == Fold::sum || fold == Fold::product; };
    const auto reads_it = [&](const Access& access) {
      return access.reads && !access.follows_write && &plan_.arrays[access.array] == &array;
    };
    return std::ranges::any_of(loop_.kernel.folds, may_overflow) &&
           std::ranges::any_of(plan_.accesses | std::views::values, reads_it);
  }

  /// Gives the kernel its arrays, or returns false if there is too little memory. It writes to a matrix in place,
  /// unless the matrix must grow or the run may have to be undone: then it writes to a copy.
  bool allocate_results() try {
    arrays_.clear();
    for (const LoopArray& array : plan_.arrays) {
      Matrix& variable = workspace_[array.slot];
      if (!array.is_written) {
        const Matrix& source = array.slot == counter() ? plan_.iterations.matrix() : variable;
        arrays_.push_back({source.data(), nullptr, source.size()});
        continue;
      }
      const bool is_in_place = array.allocated == array.original && !plan_.is_speculative && !may_be_read_again(array);
      Matrix& matrix = is_in_place ? variable : copies_[array.slot] = variable;
      matrix.resize(array.allocated);
      double* const elements = matrix.mutable_elements().data();
      arrays_.push_back({elements, elements, matrix.size()});
    }
    return true;
  } catch (const Error&) {
    return false;
  }

  [[noreturn]] void report_failure() const {
    const auto code = static_cast<std::size_t>(totals_.front());
    const std::size_t iteration = code / loop_.checks.size();
    const GeneratedLoop::Check& check = loop_.checks[code % loop_.checks.size()];
    throw ScriptError(check.line, fmt::format("{} (at {})", check.diagnostic,
                                              plan_.iterations.describe(workspace_.names[counter()],
                                                                        static_cast<double>(iteration))));
  }

  void commit_array(const LoopArray& array) {
    const auto top = [&](std::size_t dimension) {
      return extent_of(larger(totals_[loop_.accumulators.at(array.slot) + dimension], 0));
    };
    if (!array.is_surely_written && top(0) == 0) return;
    Matrix& matrix = workspace_[array.slot];
    if (copies_.contains(array.slot)) matrix = std::move(copies_.at(array.slot));
    matrix.resize(array.is_linear
                      ? lengthened(array.guaranteed, top(0))
                      : Shape{std::max(array.guaranteed.rows, top(0)), std::max(array.guaranteed.columns, top(1))});
    matrix.kind = array.kind;
    matrix.form = Form::full;
  }

  void commit_scalar(Slot slot) {
    const std::size_t accumulator = loop_.accumulators.at(slot);
    Matrix& variable = workspace_[slot];
    if (plan_.loop.info.reductions.contains(slot)) {
      variable = Matrix(totals_[accumulator]);
      return;
    }
    const std::size_t state = static_cast<std::size_t>(totals_[accumulator]) % GeneratedLoop::states;
    if (state == GeneratedLoop::holds_number) variable = Matrix(totals_[accumulator + 1]);
    if (state == GeneratedLoop::holds_logical) variable = Matrix(totals_[accumulator + 1], Kind::logical);
    if (state == GeneratedLoop::holds_nothing) variable = Matrix(Shape{1, 0});
  }

  const LoopPlan& plan_;
  const GeneratedLoop& loop_;
  Workspace& workspace_;
  std::map<Slot, Matrix> copies_;
  std::vector<KernelArray> arrays_;
  std::vector<double> totals_;
};

}  // namespace

bool run_compiled(const LoopPlan& plan, const GeneratedLoop& loop, const CompiledKernel& compiled,
                  Workspace& workspace) {
  return CompiledRun(plan, loop, workspace).run(compiled);
}

}  // namespace octad::script
