#include <algorithm>
#include <array>

#include "script/compile/loop_plan.hpp"
#include "script/interpret/indexing.hpp"
#include "script/interpret/limits.hpp"
#include "script/interpret/operators.hpp"

namespace octad::script {
namespace {

/// The largest value that each subscript of the access may have in a matrix of this shape.
std::array<double, 2> extents_in(Shape shape, const Access& access) {
  return {static_cast<double>(access.subscripts.size() == 1 ? shape.size() : shape.rows),
          static_cast<double>(shape.columns)};
}

bool stays_within(Shape shape, const Access& access) {
  const auto extents = extents_in(shape, access);
  return access.subscripts.front().interval.high <= extents[0] &&
         access.subscripts.back().interval.high <= extents.at(access.subscripts.size() - 1);
}

/// Grows the shape to hold the access. A subscript with no known bound adds nothing.
Shape widened(Shape shape, const Access& access) {
  const auto reach = [](const LoopSubscript& subscript) {
    return subscript.interval.high <= limits::exact_whole ? extent_of(floor(subscript.interval.high)) : 0;
  };
  if (access.subscripts.size() == 1) return lengthened(shape, reach(access.subscripts[0]));
  return {std::max(shape.rows, reach(access.subscripts[0])), std::max(shape.columns, reach(access.subscripts[1]))};
}

std::optional<Access::AffineAddress> affine_address_of(const Access& access, Shape allocated) {
  Access::AffineAddress address;
  const auto extents = extents_in(access.bounds, access);
  for (std::size_t i = 0; i < access.subscripts.size(); ++i) {
    const std::optional<Affine>& form = access.subscripts[i].interval.form;
    if (!form || form->terms.size() > 1) return {};
    const double unit = i == 0 ? 1 : static_cast<double>(allocated.rows);
    const double stride = form->stride();
    address.offset += (form->constant - 1) * unit;
    address.stride += stride * unit;
    if (stride != 0) {
      address.first = std::max(address.first, std::ceil(((stride > 0 ? 1 : extents.at(i)) - form->constant) / stride));
      address.last = std::min(address.last, floor(((stride > 0 ? extents.at(i) : 1) - form->constant) / stride));
    } else if (!is_index(form->constant, extents.at(i))) {
      address.last = -1;
    }
  }
  if (std::max(fabs(address.offset), fabs(address.stride)) >= limits::exact_whole) return {};
  return address;
}

class ArrayLayout {
 public:
  ArrayLayout(LoopPlan& plan, std::size_t number, const Workspace& workspace)
      : plan_(plan), array_(plan.arrays[number]), workspace_(workspace) {
    for (auto& [expression, access] : plan.accesses) {
      if (access.array == number) accesses_.push_back(&access);
    }
  }

  void run() {
    if (array_.is_written) {
      prove_independent();
      size_allocation();
    }
    for (Access* const access : accesses_) place(*access);
  }

 private:
  void prove_independent() {
    const std::size_t dimensions = accesses_.front()->subscripts.size();
    array_.is_linear = dimensions == 1;
    if (std::ranges::any_of(accesses_, [&](const Access* access) { return access->subscripts.size() != dimensions; }))
      refuse("`{}` has both one subscript and two", name());
    const bool is_proven = plan_.iterations.count() == 1 || subscripts_never_overlap() || has_distinct_table(0) ||
                           (dimensions == 2 && has_distinct_table(1));
    if (!is_proven) refuse("only running it can show that its iterations share no element of `{}`", name());
  }

  [[nodiscard]] bool subscripts_never_overlap() const {
    return std::ranges::all_of(accesses_, [&](const Access* write) {
      return !write->writes || std::ranges::all_of(accesses_, [&](const Access* other) {
        return never_overlap(write->subscripts.front().interval, other->subscripts.front().interval) ||
               never_overlap(write->subscripts.back().interval, other->subscripts.back().interval);
      });
    });
  }

  /// Whether all accesses have the same subscript in this dimension, such as `p(i)`, and it differs in each iteration.
  /// As in an inspector-executor scheme, the subscript is evaluated for the whole loop beforehand.
  bool has_distinct_table(std::size_t dimension) {
    Matrix first;
    for (const Access* const access : accesses_) {
      const Expression* const expression = access->subscripts[dimension].table;
      if (expression == nullptr) return false;
      const Matrix table = tabulate(*expression);
      if (!first.is_set()) first = table;
      if (table.is_scalar() || !std::ranges::equal(table.elements(), first.elements())) return false;
    }
    const std::size_t reach = Subscript(first).reach(0);
    if (!are_distinct(first, reach)) return false;
    for (Access* const access : accesses_) access->subscripts[dimension].interval.high = static_cast<double>(reach);
    return true;
  }

  static bool are_distinct(const Matrix& indices, std::size_t reach) {
    Matrix seen(Shape{1, reach});
    const std::span<double> marks = seen.mutable_elements();
    return std::ranges::all_of(indices.elements(),
                               [&](double index) { return marks[static_cast<std::size_t>(index) - 1]++ == 0; });
  }

  /// Returns a row with the expression's value in each iteration, or a scalar if it is invariant.
  [[nodiscard]] Matrix tabulate(const Expression& expression) const {
    if (plan_.invariants.contains(&expression)) return Matrix(plan_.invariants.at(&expression));
    if (expression.type == Expression::Type::name) return plan_.iterations.whole();
    Matrix left = tabulate(expression.operands.front());
    const Matrix right = expression.operands.size() == 2 ? tabulate(expression.operands.back()) : left;
    if (plan_.functions.contains(&expression)) return elementwise(*plan_.functions.at(&expression), left, right);
    Matrix elements = select(workspace_[expression.slot], {Subscript(left)}, workspace_.names[expression.slot]);
    elements.reshape(left.shape());
    return elements;
  }

  void size_allocation() {
    for (const Access* const access : accesses_) {
      if (access->writes) array_.allocated = widened(array_.allocated, *access);
    }
    for (const Access* const access : accesses_) {
      if (access->writes && !stays_within(array_.allocated, *access)) plan_.is_speculative = true;
    }
    if (array_.is_size_read && array_.allocated != array_.original)
      refuse("it uses the size of `{}`, which may grow", name());
  }

  /// Finds the access's bounds and address, and whether it needs a run-time check. Another iteration may or may not
  /// have grown the matrix, so a read may see only the original elements, or what its own iteration wrote.
  void place(Access& access) {
    access.bounds = access.reads && !access.follows_write ? array_.original : array_.allocated;
    if (access.bounds != array_.allocated && !stays_within(access.bounds, access)) plan_.is_speculative = true;
    access.address = affine_address_of(access, array_.allocated);
    access.is_checked = !access.is_unconditional || !access.address || access.address->first > 0 ||
                        access.address->last < plan_.iterations.count() - 1;
    if (!access.writes || access.is_checked) return;
    array_.is_surely_written = true;
    array_.guaranteed = widened(array_.guaranteed, access);
  }

  [[nodiscard]] const std::string& name() const { return workspace_.names[array_.slot]; }

  LoopPlan& plan_;
  LoopArray& array_;
  const Workspace& workspace_;
  std::vector<Access*> accesses_;
};

}  // namespace

void lay_out(LoopPlan& plan, const Workspace& workspace) {
  for (std::size_t number = 0; number < plan.arrays.size(); ++number) ArrayLayout(plan, number, workspace).run();
}

}  // namespace octad::script
