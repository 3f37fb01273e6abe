#include "script/parse/parser.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "script/parse/error.hpp"
#include "script/parse/lexer.hpp"
#include "script/parse/limits.hpp"

namespace octad::script {
namespace {

/// The levels of operators, from the one that binds most loosely to the one that binds most tightly.
enum Precedence {
  or_else,
  and_then,
  disjunction,
  conjunction,
  comparison,
  colon_range,
  addition,
  multiplication,
  prefix,
  exponentiation
};

struct Spelling {
  std::string_view symbol;
  Precedence precedence;
  Operator op;
};

constexpr auto spellings = std::to_array<Spelling>({{"||", or_else, Operator::logical_or},
                                                    {"&&", and_then, Operator::logical_and},
                                                    {"|", disjunction, Operator::logical_or},
                                                    {"&", conjunction, Operator::logical_and},
                                                    {"<", comparison, Operator::less},
                                                    {"<=", comparison, Operator::less_or_equal},
                                                    {">", comparison, Operator::greater},
                                                    {">=", comparison, Operator::greater_or_equal},
                                                    {"==", comparison, Operator::equal},
                                                    {"~=", comparison, Operator::unequal},
                                                    {"!=", comparison, Operator::unequal},
                                                    {":", colon_range, Operator::unary_plus},
                                                    {"+", addition, Operator::add},
                                                    {"-", addition, Operator::subtract},
                                                    {"*", multiplication, Operator::matrix_times},
                                                    {"/", multiplication, Operator::matrix_divide},
                                                    {"\\", multiplication, Operator::matrix_left_divide},
                                                    {".*", multiplication, Operator::times},
                                                    {"./", multiplication, Operator::divide},
                                                    {".\\", multiplication, Operator::left_divide},
                                                    {"-", prefix, Operator::negate},
                                                    {"+", prefix, Operator::unary_plus},
                                                    {"!", prefix, Operator::logical_not},
                                                    {"~", prefix, Operator::logical_not},
                                                    {"^", exponentiation, Operator::matrix_power},
                                                    {".^", exponentiation, Operator::power},
                                                    {"'", exponentiation, Operator::transpose},
                                                    {".'", exponentiation, Operator::transpose}});

const Spelling* spelling_of(const Token& token, Precedence loosest, Precedence tightest) {
  const auto* const found = std::ranges::find_if(spellings, [&](const Spelling& spelling) {
    return spelling.precedence >= loosest && spelling.precedence <= tightest && token.is(spelling.symbol);
  });
  return found != spellings.end() ? found : nullptr;
}

void add_operand(Expression& parent, Expression operand) {
  parent.height = std::max(parent.height, operand.height + 1);
  if (parent.height > limits::expression_height)
    throw ScriptError(parent.line, fmt::format("an expression chains over {} operators", limits::expression_height));
  parent.operands.push_back(std::move(operand));
}

/// Makes `operand` the first operand of a new expression, which takes its place.
void wrap(Expression& operand, Expression::Type type, Operator op, int line) {
  Expression parent{.type = type, .line = line, .op = op};
  add_operand(parent, std::move(operand));
  operand = std::move(parent);
}

void mark_as_condition(Expression& expression) {
  if (expression.type != Expression::Type::operation) return;
  if (expression.op != Operator::logical_and && expression.op != Operator::logical_or) return;
  expression.type = Expression::Type::condition;
  for (Expression& operand : expression.operands) mark_as_condition(operand);
}

class Parser {
 public:
  explicit Parser(std::string_view script) : tokens_(tokens_of(script)) { slot_of("ans"); }

  Program run() {
    program_.statements = block();
    if (peek().type != Token::Type::end_of_input) fail();
    return std::move(program_);
  }

 private:
  using Type = Expression::Type;

  /// Counts one level of nesting for as long as it lives, and throws if that passes the limit.
  class NestingGuard {
   public:
    explicit NestingGuard(Parser& parser) : depth_(parser.depth_) {
      if (++depth_ > limits::nesting)
        throw ScriptError(parser.peek().line, fmt::format("nesting is over {} deep", limits::nesting));
    }
    NestingGuard(const NestingGuard&) = delete;
    NestingGuard& operator=(const NestingGuard&) = delete;
    ~NestingGuard() { --depth_; }

   private:
    int& depth_;
  };

  [[nodiscard]] const Token& peek(std::size_t ahead = 0) const {
    return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
  }
  const Token& take() { return tokens_[std::min(next_++, tokens_.size() - 1)]; }
  bool accept(std::string_view word) { return peek().is(word) && (take(), true); }
  void expect(std::string_view word) {
    if (!accept(word)) fail(fmt::format(", where `{}` should be", word));
  }

  [[noreturn]] void fail(std::string_view advice = "") const {
    std::string place = fmt::format("`{}`", peek().text);
    if (peek().type == Token::Type::single_quoted || peek().type == Token::Type::double_quoted) place = "a string";
    if (peek().type == Token::Type::end_of_input) place = "the end of the script";
    if (peek().is("\n")) place = "the end of the line";
    throw ScriptError(peek().line, fmt::format("syntax error at {}{}", place, advice));
  }

  Slot slot_of(const std::string& name) {
    const auto [place, is_new] = slots_.emplace(name, slots_.size());
    if (is_new) program_.names.push_back(name);
    return place->second;
  }

  // Statements.

  [[nodiscard]] bool at_separator() const { return peek().is(";") || peek().is(",") || peek().is("\n"); }
  [[nodiscard]] bool at_block_end() const {
    return peek().type == Token::Type::end_of_input ||
           (peek().type == Token::Type::keyword && (peek().text.starts_with("end") || peek().text.starts_with("else")));
  }

  Block block() {
    Block statements;
    while (true) {
      while (at_separator()) take();
      if (at_block_end()) return statements;
      Statement& added = statements.emplace_back();
      added.line = peek().line;
      peek().type == Token::Type::keyword ? control(added) : simple(added);
      if (!at_separator() && !at_block_end()) fail();
      added.shows = !peek().is(";");
    }
  }

  void control(Statement& statement) {
    const std::string& word = take().text;
    if (word == "break" || word == "continue") {
      statement.type = word == "break" ? Statement::Type::break_statement : Statement::Type::continue_statement;
      return;
    }
    const NestingGuard guard(*this);
    if (word == "if") branch(statement);
    if (word == "while") while_loop(statement);
    if (word == "for") for_loop(statement, Statement::Type::for_loop);
    if (word == "parfor") for_loop(statement, Statement::Type::parfor);
    if (word == "parsec") sections(statement);
    if (accept("end") || accept(word == "parsec" ? "endsec" : "end" + word)) return;
    if (word == "parfor" && accept("endfor")) return;
    if (peek().type == Token::Type::end_of_input)
      throw ScriptError(statement.line, "syntax error: `" + word + "` has no `end`");
    fail(fmt::format(", within the `{}` of line {}", word, statement.line));
  }

  void guarded_block(Statement& statement) {
    mark_as_condition(statement.values.emplace_back(expression()));
    statement.blocks.push_back(block());
  }

  void branch(Statement& statement) {
    statement.type = Statement::Type::branch;
    do guarded_block(statement);
    while (accept("elseif"));
    if (accept("else")) statement.blocks.push_back(block());
  }

  void while_loop(Statement& statement) {
    statement.type = Statement::Type::while_loop;
    guarded_block(statement);
  }

  void for_loop(Statement& statement, Statement::Type type) {
    statement.type = type;
    const bool has_brackets = accept("(");
    add_target(statement, name());
    expect("=");
    statement.values.push_back(expression());
    if (has_brackets) expect(")");
    statement.blocks.push_back(block());
  }

  void sections(Statement& statement) {
    statement.type = Statement::Type::parsec;
    for (Statement& section : block()) statement.blocks.emplace_back().push_back(std::move(section));
  }

  static void add_target(Statement& statement, Expression target) {
    if (!target.has_name() || (target.type == Type::call && target.operands.empty()))
      throw ScriptError(target.line, "syntax error: only a variable or its elements can be assigned to");
    statement.targets.push_back(std::move(target));
  }

  void simple(Statement& statement) {
    if (at_two_targets()) return two_targets(statement);
    refuse_command_syntax();
    Expression first = expression();
    const Token& sign = peek();
    if (sign.type != Token::Type::symbol || !sign.text.ends_with('='))
      return statement.values.push_back(std::move(first));
    take();
    statement.type = Statement::Type::assignment;
    add_target(statement, std::move(first));
    statement.values.push_back(expression());
    if (!sign.is("=")) make_update(statement, {.type = Token::Type::symbol, .text = sign.text.substr(0, 1)});
  }

  /// Rewrites `x += y` as `x = x + y`. An element's update is left alone, so that its subscripts are evaluated once.
  static void make_update(Statement& statement, const Token& symbol) {
    const Operator op = statement.update.emplace(spelling_of(symbol, addition, exponentiation)->op);
    Expression value = statement.targets.front();
    if (value.type == Type::call) return;
    wrap(value, Type::operation, op, statement.line);
    add_operand(value, std::move(statement.values.front()));
    statement.values.front() = std::move(value);
  }

  [[nodiscard]] bool at_two_targets() const { return peek().is("[") && peek(4).is("]") && peek(5).is("="); }

  void two_targets(Statement& statement) {
    statement.type = Statement::Type::assignment;
    for (const std::string_view before : {"[", ","}) {
      expect(before);
      if (!accept("~")) {
        add_target(statement, name());
      } else {
        statement.targets.push_back({.type = Type::colon, .line = statement.line});
      }
    }
    expect("]");
    expect("=");
    statement.values.push_back(expression());
  }

  /// Octave reads `pi -1` as `pi('-1')`, so it must not pass as a subtraction here.
  void refuse_command_syntax() const {
    if (peek().type != Token::Type::name || !peek(1).after_space) return;
    if (peek(1).is("'") || (!peek(2).after_space && spelling_of(peek(1), or_else, exponentiation) != nullptr))
      throw ScriptError(peek().line, fmt::format("`{} {}` starts command syntax, which is outside the subset",
                                                 peek().text, peek(1).text));
  }

  // Expressions.

  Expression expression(Precedence loosest = or_else) {
    Expression left = unary(true);
    while (const Spelling* const infix = spelling_of(peek(), loosest, multiplication)) {
      const Type type = infix->precedence <= and_then ? Type::short_circuit : Type::operation;
      wrap(left, infix->precedence == colon_range ? Type::range : type, infix->op, take().line);
      add_operand(left, expression(static_cast<Precedence>(infix->precedence + 1)));
      if (infix->precedence == colon_range) finish_range(left);
    }
    return left;
  }

  void finish_range(Expression& range) {
    if (accept(":")) return add_operand(range, expression(addition));
    range.operands.insert(range.operands.begin() + 1, {.line = range.line, .number = 1});
  }

  /// An exponent is parsed without powers of its own, since `a^b^c` means `(a^b)^c`.
  Expression unary(bool with_powers) {
    const Spelling* const sign = spelling_of(peek(), prefix, prefix);
    if (sign == nullptr) return with_powers ? power_chain() : primary();
    const NestingGuard guard(*this);
    const int line = take().line;
    Expression result = unary(with_powers);
    wrap(result, Type::operation, sign->op, line);
    return result;
  }

  Expression power_chain() {
    Expression base = primary();
    while (const Spelling* const postfix = spelling_of(peek(), exponentiation, exponentiation)) {
      wrap(base, Type::operation, postfix->op, take().line);
      if (postfix->op != Operator::transpose) add_operand(base, unary(false));
    }
    return base;
  }

  Expression primary() {
    const Token& token = peek();
    if (token.type == Token::Type::name) return peek(1).is("(") ? call() : name();
    if (token.type == Token::Type::number) return {.line = token.line, .number = std::atof(take().text.c_str())};
    if (token.type == Token::Type::single_quoted) return {Type::single_quoted, token.line, {}, {}, 0, 0, take().text};
    if (token.type == Token::Type::double_quoted) return {Type::double_quoted, token.line, {}, {}, 0, 0, take().text};
    if (open_calls_ != 0 && accept("end")) return {.type = Type::end, .line = token.line};
    if (token.is("[")) return matrix();
    if (!token.is("(")) fail();
    const NestingGuard guard(*this);
    take();
    Expression inner = expression();
    expect(")");
    return inner;
  }

  Expression name() {
    if (peek().type != Token::Type::name) fail(", where a name should be");
    const Token& token = take();
    return {.type = Type::name, .line = token.line, .slot = slot_of(token.text)};
  }

  Expression call() {
    Expression result = name();
    result.type = Type::call;
    const NestingGuard guard(*this);
    take();
    if (accept(")")) return result;
    ++open_calls_;
    do {
      const bool is_colon = peek().is(":") && (peek(1).is(",") || peek(1).is(")"));
      add_operand(result, is_colon ? Expression{.type = Type::colon, .line = take().line} : expression());
    } while (accept(","));
    --open_calls_;
    expect(")");
    return result;
  }

  Expression matrix() {
    const NestingGuard guard(*this);
    Expression rows{.type = Type::matrix, .line = take().line};
    while (!accept("]")) {
      if (accept(";")) continue;
      Expression row{.type = Type::row, .line = peek().line};
      do add_operand(row, expression());
      while (accept(",") && !peek().is(";") && !peek().is("]"));
      if (!peek().is(";") && !peek().is("]")) fail(", where `]` should be");
      add_operand(rows, std::move(row));
    }
    return rows;
  }

  std::vector<Token> tokens_;
  std::size_t next_ = 0;
  Program program_;
  std::map<std::string, Slot> slots_;
  int depth_ = 0;
  int open_calls_ = 0;
};

}  // namespace

Program parse(std::string_view script) { return Parser(script).run(); }

}  // namespace octad::script
