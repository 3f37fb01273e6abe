// Tests the language as the interpreter runs it.
#include <doctest/doctest.h>

#include <fstream>

#include "script/containing.hpp"
#include "script/outcome.hpp"

namespace octad::test {
namespace {

std::string times(std::size_t count, std::string_view text) {
  std::string all;
  while (count-- != 0) all += text;
  return all;
}

/// Checks that each piece of code fails with the given text. The code runs as line 3, where `a` is a row of nine ones.
void check_errors(std::initializer_list<std::pair<std::string, const char*>> cases) {
  for (const auto& bad : cases) {
    CAPTURE(bad.first.substr(0, 80));
    const std::string error = interpreted("a = ones(1, 9);\n\n" + bad.first + "\n").error;
    CHECK(error == Containing{"line 3: "});
    CHECK(error == Containing{bad.second});
  }
}

TEST_CASE("scripts print what Octave printed for them") {
  std::vector<std::pair<std::string, std::string>> cases;
  std::ifstream answers(OCTAD_ANSWERS);
  for (std::string line; std::getline(answers, line);) {
    if (line.starts_with(">> ")) cases.emplace_back();
    const bool is_code = line.starts_with(">> ") || line.starts_with(".. ");
    (is_code ? cases.back().first : cases.back().second) += line.substr(is_code ? 3 : 0) + '\n';
  }
  REQUIRE(cases.size() > 50);
  for (const auto& known : cases) {
    CAPTURE(known.first);
    const ScriptOutcome outcome = interpreted(known.first);
    CHECK(outcome.error == "");
    CHECK(outcome.text + '\n' == known.second);
  }
}

TEST_CASE("an error names its line and its cause") {
  check_errors({{"b = (1 + ;", "syntax error at `;`"},
                {"b = 'open", "not closed"},
                {"b = [1 2", "syntax error"},
                {"if a, b = 1;", "`if` has no `end`"},
                {"while a, endif", "within the `while` of line 3"},
                {"a + 1 = 2", "can be assigned to"},
                {"break", "needs a loop"},
                {"if 0, b = nothing + 1; end", "unknown name `nothing`"},
                {"b = b + 1;", "unknown name `b`"},
                {"e += 1;", "unknown name `e`"},
                {"b(end + 1) = 1;", "`end`"},
                {"b = a * a;", "cannot take 1x9 and 1x9"},
                {"b = a + [1 2];", "cannot take 1x9 and 1x2"},
                {"b = [a; 1];", "1x9 cannot stand above 1x1"},
                {"a(1:2) = 1:3;", "mismatched sizes"},
                {"b = a \\ [1; 2];", "mismatched sizes"},
                {"b = a ^ 2;", "square"},
                {"b = a(0);", "index 0 is out of range"},
                {"b = a(1.5);", "index 1.5 is out of range"},
                {"b = a(2, 1);", "`a` has 1 row"},
                {"b = a(10);", "`a` has 9 elements"},
                {"b = ones(2); b(7) = 1;", "cannot grow"},
                {"if NaN, end", "NaN"},
                {"error('only %d', 3)", "only 3"}});
  CHECK(interpreted("%{\n%}\nb = [1 ...\n2\n% c\n3 x];").error.starts_with("line 6: "));
}

TEST_CASE("what is outside the subset is refused") {
  check_errors({{"sqrt(-1)", "complex"},
                {"log(-a)", "complex"},
                {"(-8) ^ (1 / 3)", "complex"},
                {"acos(2)", "complex"},
                {"2i", "not a real"},
                {"i", "unknown name"},
                {"function f, end", "outside the subset"},
                {"b = {1};", "outside the subset"},
                {"a++", "outside the subset"},
                {"a(2) = [];", "deleting"},
                {"a(1, 1, 1)", "one subscript or two"},
                {"pi -1", "command syntax"},
                {"zeros(2, 2, 2)", "3 arguments"},
                {"b = disp(1);", "no result"},
                {"[b, c] = sum(a);", "two results"},
                {"printf('%n', 1)", "not a conversion"},
                {"printf('%s', 1.5)", "character"},
                {"printf('%9999999d', 1)", "width"},
                {"b = true; b(1) = 2;", "logical"},
                {"mod(true, 2)", "logical"},
                {"b = eye(2); b([2 1], :)", "permutation"},
                {"inv(ones(2))", "singular"},
                {"1:NaN", "range"},
                {"plot(a, a, 'r')", "styles"},
                {"system('true')", "unknown name `system`"},
                {"fopen('a')", "unknown name `fopen`"},
                {"fprintf(3, 'a')", "stream"}});
}

TEST_CASE("a matrix too large for memory is refused") {
  for (const char* const code :
       {"b = zeros(1e7, 1e7);", "b = ones(2^40, 2^40);", "a(1e15) = 1;", "b = 1:1e300;", "b = 1:Inf;",
        "b = zeros(1e7, 0) * zeros(0, 1e7);", "parfor i = 1:9, b(i * 1e14) = 1; end"})
    check_errors({{code, "too large for memory"}});
}

TEST_CASE("nesting may be 200 deep, and no more") {
  for (const auto& [open, close] : {std::pair{"(", ")"}, {"[", "]"}, {"abs(", ")"}, {"- ", ""}}) {
    const auto nested = [&, open = open, close = close](std::size_t depth) {
      return "b = " + times(depth, open) + "1" + times(depth, close);
    };
    CHECK(interpreted(nested(200)).text == "b = 1\n");
    check_errors({{nested(201), "over 200 deep"}, {nested(20'000), "over 200 deep"}});
  }
  CHECK(interpreted(times(200, "if 1, ") + "b = 1" + times(200, ", end")).text == "b = 1\n");
  CHECK(interpreted("b = 1" + times(900, " + 1")).text == "b = 901\n");
  check_errors({{times(201, "for k = 1, ") + times(201, " end"), "over 200 deep"},
                {"b = 1" + times(20'000, " + 1"), "1000 operators"},
                {"b = a" + times(20'000, "'"), "1000 operators"}});
}

TEST_CASE("a dependence between iterations is an error") {
  check_errors({{"parfor i = 2:9, a(i) = a(i - 1) + 1; end", "i = 3 reads a(2), which i = 2 writes"},
                {"parfor i = 1:8, a(i) = a(i + 1); end", "i = 2 writes a(2), which i = 1 reads"},
                {"parfor i = 1:9, b(2, ceil(i / 2)) = i; end", "i = 2 writes b(2, 1), which i = 1 writes"},
                {"parfor i = 1:9, a(i) = sum(a); end", "dependence"},
                {"parfor i = 1:9, a(1) += i; end", "dependence"},
                {"parfor i = 1:9, a(end + 1) = i; end", "uses the size of `a`"},
                {"parfor i = 1:20, a(i) = numel(a); end", "uses the size of `a`"},
                {"t = 0; parfor i = 1:9, a(i) = t; t = i; end", "one reads `t` before it sets it"},
                {"parfor i = 1:9, if i == 1, t = 1; end, a(i) = t; end", "`t`"},
                {"v = 1:2; parfor i = 1:9, v(1) = i; v = 2 * v; end", "`v`"},
                {"t = 0; parfor i = 1:9, while i < 0, t = 1; end, a(i) = t; end", "`t`"},
                {"s = 0; parfor i = 1:9, s += i; a(i) = s; end", "`s`"},
                {"s = 0; parfor i = 1:9, s = 2 * s + i; end", "`s`"},
                {"s = 0; parfor i = 1:9, s = i - s; end", "`s`"},
                {"s = 0; parfor i = 1:9, s += i; s *= i; end", "`s`"},
                {"parfor i = 1:9, if i > 2, break, end, end", "`break`"},
                {"parfor i = 1:9, i = 2; end", "its variable `i`"}});
}

TEST_CASE("a dependence between sections is an error") {
  check_errors({{"parsec, b = a; c = b; endsec", "`b` is read here"},
                {"parsec, b = a; a = 1; endsec", "`a` is assigned to here, and the section on line 3 reads it"},
                {"parsec, b = 1; b = 2; endsec", "dependence between sections"},
                {"parsec, for k = 1:2, end; b = k; endsec", "`k`"},
                {"for k = 1:2, parsec, break; endsec, end", "within its section"}});
}

TEST_CASE("random numbers are uniform, and differ between calls, iterations and sections") {
  CHECK(interpreted(
            "r = rand(1, 1e4); parfor i = 1:1e4, p(i) = rand; q(i) = rand; end; parsec, s = rand; t = rand; endsec\n"
            "x = [r; p; q]'; c = (x - 0.5)' * (x - 0.5) * 12 / 1e4;\n"
            "printf('%d', abs(mean(x) - 0.5) < 0.01, abs(c - eye(3)) < 0.04, min(x) > 0, max(x) < 1, s != t)")
            .text == std::string(19, '1'));
}

TEST_CASE("a singular system gets a warning") {
  CHECK(interpreted("\nx = ones(2) \\ [1; 1];").warnings == "line 2: the matrix is singular to machine precision");
}

TEST_CASE("a plot scales its points to its frame, leaves gaps, and stays small") {
  CHECK(interpreted("plot([0 1 2 3 4], [0 4 NaN 2 0])").plot ==
        Containing{R"("M64.0 332.0h0L203.0 12.0M481.0 172.0h0L620.0 332.0")"});
  const std::string spike = interpreted("y = zeros(1, 2e5); y(12345) = 1; plot(y)").plot;
  CHECK(spike == Containing{" 12.0L"});
  CHECK(spike.size() < 100'000);
  for (const char* const code : {"plot([])", "plot(3)", "plot(NaN)", "plot([-1e308 1e308])", "plot([0 5e-324])"}) {
    const std::string plot = interpreted(code).plot;
    CHECK((plot.ends_with("</svg>\n") && plot.find("nan") == std::string::npos));
  }
}

}  // namespace
}  // namespace octad::test
