// The generated code numbers its names. `p` and `w` are parameters, as doubles and as whole numbers; `a` are arrays,
// `s` accumulators and `t` temporaries. Each `f` is a scalar function, and its `r` says whether it refuses its
// operands. `k` is the number of the iteration, from 0, and `kd` is that number as a double.
#include "script/compile/code_generator.hpp"

#include <algorithm>

#include "script/compile/limits.hpp"
#include "script/interpret/dependence_checker.hpp"

namespace octad::script {
namespace {

constexpr std::string_view arithmetic_text =
#include "arithmetic.h.text"
    ;

// Strides are parameters, but a conditional access is vectorised only if its stride is known to be 1. So the loop has
// two versions, and the dense one runs when every stride is 1.
constexpr std::string_view host_frame = R"(
template <bool is_dense>
static void run(long first, long end, const double* parameters, double* accumulators, double* const* arrays) {{
const long lanes = {lanes};
{arrays}{parameters}for (long base = first; base < end; base += lanes) {{
const int busy = end - base < lanes ? end - base : lanes;
#pragma omp simd
for (int lane = 0; lane < busy; ++lane) {{
const long k = base + lane;
const double kd = (double)base + lane;
{iteration}}}
}}
}}
extern "C" void parfor(long first, long end, const double* parameters, double* accumulators, double* const* arrays) {{
({is_dense} ? run<true> : run<false>)(first, end, parameters, accumulators, arrays);
}}
)";

constexpr std::string_view device_frame = R"(
KERNEL(parfor, BLOCK_THREADS, (ulong lane_step, ulong step, ulong end, IN_GLOBAL const double* parameters, IN_GLOBAL double* accumulators{arrays})) {{
const bool is_dense = false;
const long lanes = (long)grid_blocks() * BLOCK_THREADS;
const long lane = (long)block_in_grid() * BLOCK_THREADS + thread_in_block();
const long stop = step == 1 && (lane + 1) * lane_step < end ? (lane + 1) * lane_step : end;
{parameters}for (long k = lane * lane_step; k < stop; k += step) {{
const double kd = (double)k;
{iteration}}}
}}
)";

Slots counters_in(const Block& block) {
  Slots counters;
  walk(block, [&](const Statement& statement) {
    if (!statement.blocks.empty() && !statement.targets.empty()) counters.insert(statement.targets.front().slot);
  });
  return counters;
}

class CodeGenerator {
 public:
  CodeGenerator(const LoopPlan& plan, const Workspace& workspace) : plan_(plan), workspace_(workspace) {}

  GeneratedLoop run(std::uint64_t seed, bool for_device) {
    kernel().is_long = plan_.loop.info.nodes > limits::optimised_nodes;
    add_accumulators();
    iteration(seed);
    const Code is_dense = plan_.loop.info.has_loops || kernel().is_long || !has_strides_
                              ? "false"
                              : fmt::format("parameters[{}] != 0", kernel().parameters.size());
    kernel().parameters.push_back(truth(is_dense_));
    std::string arrays;
    for (std::size_t i = 0; i < plan_.arrays.size(); ++i)
      arrays +=
          fmt::format(fmt::runtime(for_device ? ", IN_GLOBAL double* a{0}" : "double* const a{0} = arrays[{0}];\n"), i);
    kernel().source = std::string(arithmetic_text) + functions_ +
                      fmt::format(fmt::runtime(for_device ? device_frame : host_frame), fmt::arg("arrays", arrays),
                                  fmt::arg("lanes", limits::host_lanes), fmt::arg("parameters", parameters_),
                                  fmt::arg("iteration", code_), fmt::arg("is_dense", is_dense));
    kernel().iterations = static_cast<std::size_t>(plan_.iterations.count());
    kernel().work = plan_.work;
    return std::move(result_);
  }

 private:
  using Code = std::string;
  using Type = Expression::Type;

  /// The code for an access: its element, the test that it is within bounds, and its subscripts.
  struct Place {
    Code element;
    Code is_valid;
    std::vector<Code> subscripts;
  };

  Kernel& kernel() { return result_.kernel; }

  template <class... Arguments>
  void line(fmt::format_string<Arguments...> text, Arguments&&... arguments) {
    code_ += fmt::format(text, std::forward<Arguments>(arguments)...) + '\n';
  }

  Code temporary(const Code& value, std::string_view type = "const double") {
    line("{} t{} = {};", type, temporaries_, value);
    return fmt::format("t{}", temporaries_++);
  }

  /// Declares a variable that copies `source` from memory. A long body gets a macro for `source` itself, since hundreds
  /// of variables slow a compiler down.
  Code local(std::string_view type, const Code& name, const Code& source) {
    return kernel().is_long ? fmt::format("#define {} ({})\n", name, source)
                            : fmt::format("{} {} = {};\n", type, name, source);
  }

  Code parameter(double value, bool as_whole = false) {
    const std::size_t number = kernel().parameters.size();
    kernel().parameters.push_back(value);
    Code name = fmt::format("{}{}", as_whole ? 'w' : 'p', number);
    const std::string_view type = as_whole ? "long" : "double";
    parameters_ += local(type, name, fmt::format("({})parameters[{}]", type, number));
    return name;
  }

  /// Emits a run-time check, which notes the iteration's first failure in `fault`. The iteration then goes on
  /// harmlessly, so the check needs no branch.
  void check(const Code& fails, int where, std::string diagnostic) {
    result_.checks.push_back({where, std::move(diagnostic)});
    line("fault = ({}) & (fault == 0) ? {} : fault;", fails, result_.checks.size());
  }

  void add_accumulators() {
    std::vector<Fold>& folds = kernel().folds = {Fold::min};
    const auto add = [&](Slot slot, std::initializer_list<Fold> own) {
      result_.accumulators[slot] = folds.size();
      folds.insert(folds.end(), own);
    };
    for (const Slot slot : plan_.scalars) {
      const auto reduction = plan_.loop.info.reductions.find(slot);
      if (reduction == plan_.loop.info.reductions.end()) {
        add(slot, {Fold::last_stamp, Fold::last_value});
      } else {
        add(slot, {std::array{Fold::sum, Fold::product, Fold::min, Fold::max}.at(
                      static_cast<std::size_t>(reduction->second))});
      }
    }
    for (const LoopArray& array : plan_.arrays) {
      if (array.is_written) add(array.slot, {Fold::max, Fold::max});
    }
  }

  void iteration(std::uint64_t seed) {
    const Range& range = plan_.iterations.range();
    const Code first = parameter(range.first);
    const Code step = parameter(range.step);
    const Code last = parameter(range.last);
    const Code count = parameter(range.count);
    line("const double i = {};", plan_.iterations.matrix().is_set()
                                     ? "a0[k]"
                                     : fmt::format("range_element({}, {}, {}, {}, kd)", first, step, last, count));
    line("unsigned long rng = derived_state({}, k);", parameter(static_cast<double>(seed), true));
    line("double fault = 0;");
    for (std::size_t i = 0; i < kernel().folds.size(); ++i)
      code_ += local("double", fmt::format("s{}", i), fmt::format("accumulators[{} * lanes + lane]", i));
    line("do {{");
    block(plan_.loop.blocks.front());
    line("}} while (false);");
    if (!result_.checks.empty())
      line("s0 = fault == 0 ? s0 : smaller(s0, kd * {} + (fault - 1));", result_.checks.size());
    for (std::size_t i = 0; i < kernel().folds.size(); ++i) line("accumulators[{0} * lanes + lane] = s{0};", i);
  }

  // Statements.

  void block(const Block& statements) {
    for (const Statement& statement : statements) {
      using enum Statement::Type;
      if (statement.type == assignment)
        statement.targets.front().type == Type::name ? assign_scalar(statement) : assign_element(statement);
      if (statement.type == branch) alternatives(statement);
      if (statement.type == while_loop) loop_while(statement);
      if (statement.type == for_loop || statement.type == parfor) loop_over_range(statement);
      if (statement.type == break_statement) line("break;");
      if (statement.type == continue_statement) line("continue;");
    }
  }

  [[nodiscard]] bool is_private(Slot slot) const { return plan_.loop.info.privates.contains(slot); }

  static Code stamp(GeneratedLoop::State state) { return fmt::format("kd * {} + {}", +GeneratedLoop::states, +state); }

  void set_private(Slot slot, const Code& value, GeneratedLoop::State state) {
    line("s{} = {};", result_.accumulators.at(slot), stamp(state));
    line("s{} = {};", result_.accumulators.at(slot) + 1, value);
  }

  void assign_scalar(const Statement& statement) {
    const Slot slot = statement.targets.front().slot;
    const Code value = expression(statement.values.front());
    if (!is_private(slot)) return line("s{} = {};", result_.accumulators.at(slot), value);
    const bool is_logical = plan_.assigned_kinds.at(&statement) == Kind::logical;
    set_private(slot, value, is_logical ? GeneratedLoop::holds_logical : GeneratedLoop::holds_number);
  }

  void assign_element(const Statement& statement) {
    const Expression& target = statement.targets.front();
    const Access& access = plan_.accesses.at(&target);
    Code value = expression(statement.values.front());
    const Place place = place_of(target);
    if (statement.update) value = apply(scalar_function(*statement.update), load(place), value, target.line);
    if (plan_.arrays[access.array].kind == Kind::logical) {
      check(fmt::format("({0} != 0) & ({0} != 1)", value), target.line,
            fmt::format("`{}` is logical, and can take only 0 and 1", workspace_.names[target.slot]));
    }
    line("if ({}) {} = {};", place.is_valid, place.element, value);
    for (std::size_t i = 0; access.is_checked && i < place.subscripts.size(); ++i)
      line("s{0} = larger(s{0}, {1});", result_.accumulators.at(target.slot) + i, place.subscripts[i]);
  }

  void alternatives(const Statement& statement) {
    for (std::size_t i = 0; i < statement.values.size(); ++i) {
      line("if ({}) {{", condition(statement.values[i]));
      block(statement.blocks[i]);
      line("}} else {{");
    }
    if (statement.blocks.size() > statement.values.size()) block(statement.blocks.back());
    line("{}", std::string(statement.values.size(), '}'));
  }

  void loop_while(const Statement& loop) {
    line("while (fault == 0) {{");
    line("if (!{}) break;", condition(loop.values.front()));
    block(loop.blocks.front());
    line("}}");
  }

  void loop_over_range(const Statement& loop) {
    const std::vector<Expression>& parts = loop.values.front().operands;
    const Slot slot = loop.targets.front().slot;
    const Code first = expression(parts[0]);
    const Code step = expression(parts[1]);
    const Code range = fmt::format("{}, {}, {}", first, step, expression(parts[2]));
    check(fmt::format("!is_range({})", range), loop.line, std::string(Range::diagnostic));
    const Code count = temporary(fmt::format("range_count({})", range));
    const Code last = temporary(fmt::format("range_last({}, {})", range, count));
    set_private(slot, "0", GeneratedLoop::holds_nothing);
    const Code pass = temporary("0", "double");
    line("for (; {0} < {1} && fault == 0; {0} += 1) {{", pass, count);
    set_private(slot, fmt::format("range_element({}, {}, {}, {}, {})", first, step, last, count, pass),
                GeneratedLoop::holds_number);
    block(loop.blocks.front());
    line("}}");
  }

  // Expressions. Each function returns a name or a literal, whose value later code does not change.

  Code condition(const Expression& tested) {
    const Code value = expression(tested);
    check(fmt::format("is_nan({})", value), tested.line, scalar_function(Operator::logical_not).diagnostic());
    return fmt::format("({} != 0)", value);
  }

  Code expression(const Expression& node) {
    if (node.type == Type::number && is_finite(node.number)) return fmt::format("{:a}", node.number);
    if (plan_.invariants.contains(&node)) return parameter(plan_.invariants.at(&node));
    if (plan_.accesses.contains(&node)) return load(place_of(node));
    if (plan_.functions.contains(&node)) return call(node, plan_.functions.at(&node));
    return node.type == Type::name ? variable(node) : short_circuit(node);
  }

  Code variable(const Expression& node) {
    if (node.slot == plan_.loop.targets.front().slot) return "i";
    const std::size_t accumulator = result_.accumulators.at(node.slot);
    if (plan_.loop.info.upward_exposed.contains(node.slot))
      check(fmt::format("s{} < {}", accumulator, stamp(GeneratedLoop::holds_number)), node.line,
            read_before_set_diagnostic(workspace_.names[node.slot]));
    if (counters_.contains(node.slot)) {
      check(fmt::format("s{} == {}", accumulator, stamp(GeneratedLoop::holds_nothing)), node.line,
            fmt::format("`{}` is empty, since its loop had nothing to run over", workspace_.names[node.slot]));
    }
    return temporary(fmt::format("s{}", is_private(node.slot) ? accumulator + 1 : accumulator));
  }

  Code short_circuit(const Expression& node) {
    Code value = temporary(fmt::format("truth{}", condition(node.operands.front())), "double");
    line("if ({} == {}) {{", value, node.op == Operator::logical_and ? 1 : 0);
    line("{} = truth{};", value, condition(node.operands.back()));
    line("}}");
    return value;
  }

  Code call(const Expression& node, const ScalarFunction* function) {
    if (function == nullptr) return temporary("fraction_from(rng = advanced(rng, 1))");
    const Code left = expression(node.operands.front());
    return apply(*function, left, node.operands.size() == 2 ? expression(node.operands.back()) : left, node.line);
  }

  Code apply(const ScalarFunction& function, const Code& left, const Code& right, int where) {
    const auto [place, is_new] = function_numbers_.emplace(&function, function_numbers_.size());
    const std::size_t number = place->second;
    if (is_new) {
      functions_ += fmt::format(
          "FUNCTION double f{0}(double x, double y) {{ return {1}; }}\n"
          "FUNCTION bool r{0}(double x, double y) {{ return {2}; }}\n",
          number, function.value_code, function.refusal_code);
    }
    if (function.refusal_code != "false")
      check(fmt::format("r{}({}, {})", number, left, right), where, function.diagnostic());
    return temporary(fmt::format("f{}({}, {})", number, left, right));
  }

  Code load(const Place& place) { return temporary(fmt::format("{} ? {} : 0.0", place.is_valid, place.element)); }

  Place place_of(const Expression& node) {
    const Access& access = plan_.accesses.at(&node);
    Place place{.element = "", .is_valid = "true", .subscripts = {}};
    for (const Expression& operand : node.operands) place.subscripts.push_back(expression(operand));
    const auto [offset, is_valid] =
        access.address ? affine_place(*access.address) : computed_place(access, place.subscripts);
    place.element = fmt::format("a{}[{}]", access.array, offset);
    if (access.is_checked) {
      place.is_valid = temporary(is_valid, "const bool");
      check(fmt::format("!{}", place.is_valid), node.line,
            fmt::format("an index is out of range: `{}` is {}, and indices are whole numbers from 1",
                        workspace_.names[node.slot], access.bounds.text()));
    }
    return place;
  }

  std::pair<Code, Code> affine_place(const Access::AffineAddress& address) {
    const Code offset = parameter(address.offset, true);
    const Code stride = parameter(address.stride, true);
    const Code first = parameter(address.first);
    has_strides_ = true;
    is_dense_ &= address.stride == 1;
    return {fmt::format("{} + k * (is_dense ? 1 : {})", offset, stride),
            fmt::format("(kd >= {}) & (kd <= {})", first, parameter(address.last))};
  }

  std::pair<Code, Code> computed_place(const Access& access, const std::vector<Code>& subscripts) {
    const auto is_within = [&](const Code& subscript, std::size_t extent) {
      return fmt::format("is_index({}, {})", subscript, parameter(static_cast<double>(extent)));
    };
    if (subscripts.size() == 1)
      return {fmt::format("(long){} - 1", subscripts[0]), is_within(subscripts[0], access.bounds.size())};
    const Code rows = parameter(static_cast<double>(plan_.arrays[access.array].allocated.rows), true);
    const Code in_rows = is_within(subscripts[0], access.bounds.rows);
    return {fmt::format("(long){} - 1 + ((long){} - 1) * {}", subscripts[0], subscripts[1], rows),
            fmt::format("{} && {}", in_rows, is_within(subscripts[1], access.bounds.columns))};
  }

  const LoopPlan& plan_;
  const Workspace& workspace_;
  GeneratedLoop result_;
  std::string functions_;
  std::string parameters_;
  std::string code_;
  std::map<const ScalarFunction*, std::size_t> function_numbers_;
  std::size_t temporaries_ = 0;
  bool has_strides_ = false;
  bool is_dense_ = true;
  Slots counters_ = counters_in(plan_.loop.blocks.front());  // The variables of the inner loops.
};

}  // namespace

GeneratedLoop generate(const LoopPlan& plan, const Workspace& workspace, std::uint64_t seed, bool for_device) {
  return CodeGenerator(plan, workspace).run(seed, for_device);
}

}  // namespace octad::script
