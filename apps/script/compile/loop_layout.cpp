#include <algorithm>
#include <array>

#include "script/compile/loop_plan.hpp"
#include "script/interpret/indexing.hpp"
#include "script/interpret/limits.hpp"
#include "script/interpret/operators.hpp"

namespace octad::script {
namespace {

/// What each subscript of an access may reach in that shape.
std::array<double, 2> extents_in(Shape shape, const Access& access) {
  return {static_cast<double>(access.subscripts.size() == 1 ? shape.size() : shape.rows),
          static_cast<double>(shape.columns)};
}

bool stays_within(Shape shape, const Access& access) {
  const auto extents = extents_in(shape, access);
  return access.subscripts.front().estimate.high <= extents[0] &&
         access.subscripts.back().estimate.high <= extents.at(access.subscripts.size() - 1);
}

/// Large enough for the access too, in each subscript that has a bound.
Shape widened(Shape shape, const Access& access) {
  const auto reach = [](const LoopSubscript& subscript) {
    return subscript.estimate.high <= limits::exact_whole ? extent_of(floor(subscript.estimate.high)) : 0;
  };
  if (access.subscripts.size() == 1) return lengthened(shape, reach(access.subscripts[0]));
  return {std::max(shape.rows, reach(access.subscripts[0])), std::max(shape.columns, reach(access.subscripts[1]))};
}

std::optional<Access::Direct> direct_of(const Access& access, Shape room) {
  Access::Direct direct;
  const auto extents = extents_in(access.bounds, access);
  for (std::size_t i = 0; i < access.subscripts.size(); ++i) {
    const std::optional<Affine>& form = access.subscripts[i].estimate.form;
    if (!form || form->terms.size() > 1) return {};
    const double unit = i == 0 ? 1 : static_cast<double>(room.rows);
    const double stride = form->stride();
    direct.offset += (form->constant - 1) * unit;
    direct.stride += stride * unit;
    if (stride != 0) {
      direct.first = std::max(direct.first, std::ceil(((stride > 0 ? 1 : extents.at(i)) - form->constant) / stride));
      direct.last = std::min(direct.last, floor(((stride > 0 ? extents.at(i) : 1) - form->constant) / stride));
    } else if (!is_index(form->constant, extents.at(i))) {
      direct.last = -1;
    }
  }
  if (std::max(fabs(direct.offset), fabs(direct.stride)) >= limits::exact_whole) return {};
  return direct;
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
      flush_and_reserve();
    }
    for (Access* const access : accesses_) place(*access);
  }

 private:
  void prove_independent() {
    const std::size_t dimensions = accesses_.front()->subscripts.size();
    array_.is_linear = dimensions == 1;
    if (std::ranges::any_of(accesses_, [&](const Access* access) { return access->subscripts.size() != dimensions; }))
      refuse("`{}` has both one subscript and two", name());
    const bool is_proven = plan_.iterations.count() == 1 || forms_keep_apart() || has_distinct_table(0) ||
                           (dimensions == 2 && has_distinct_table(1));
    if (!is_proven) refuse("only running it can show that its iterations share no element of `{}`", name());
  }

  [[nodiscard]] bool forms_keep_apart() const {
    return std::ranges::all_of(accesses_, [&](const Access* write) {
      return !write->writes || std::ranges::all_of(accesses_, [&](const Access* other) {
        return keep_apart(write->subscripts.front().estimate, other->subscripts.front().estimate) ||
               keep_apart(write->subscripts.back().estimate, other->subscripts.back().estimate);
      });
    });
  }

  /// Whether all accesses have the same subscript there, such as `p(i)`, which differs in each iteration.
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
    for (Access* const access : accesses_) access->subscripts[dimension].estimate.high = static_cast<double>(reach);
    return true;
  }

  static bool are_distinct(const Matrix& indices, std::size_t reach) {
    Matrix seen(Shape{1, reach});
    const std::span<double> marks = seen.change();
    return std::ranges::all_of(indices.elements(),
                               [&](double index) { return marks[static_cast<std::size_t>(index) - 1]++ == 0; });
  }

  /// Its value in each iteration, as a row; or one value for all.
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

  void flush_and_reserve() {
    for (const Access* const access : accesses_) {
      if (access->writes) array_.room = widened(array_.room, *access);
    }
    for (const Access* const access : accesses_) {
      if (access->writes && !stays_within(array_.room, *access)) plan_.is_tentative = true;
    }
    if (array_.is_measured && array_.room != array_.before) refuse("it uses the size of `{}`, which may grow", name());
  }

  /// Another iteration may or may not have grown the matrix, so a read sees only what was there, or its own write.
  void place(Access& access) {
    access.bounds = access.reads && !access.follows_write ? array_.before : array_.room;
    if (access.bounds != array_.room && !stays_within(access.bounds, access)) plan_.is_tentative = true;
    access.direct = direct_of(access, array_.room);
    access.is_checked = !access.is_certain || !access.direct || access.direct->first > 0 ||
                        access.direct->last < plan_.iterations.count() - 1;
    if (!access.writes || access.is_checked) return;
    array_.is_surely_written = true;
    array_.reached = widened(array_.reached, access);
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
