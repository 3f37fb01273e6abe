#include "script/random_loop.hpp"

#include <map>
#include <random>
#include <vector>

namespace octad::test {
namespace {

/// Maps a capital letter to the texts that it may expand to. The first text of each rule ends the recursion.
using Grammar = std::map<char, std::vector<std::string_view>>;

std::string expanded(std::string_view text, const Grammar& grammar, std::mt19937_64& random, int depth) {
  std::string result;
  for (const char letter : text) {
    const auto rule = grammar.find(letter);
    if (rule == grammar.end()) {
      result += letter;
    } else {
      result += expanded(rule->second[depth > 0 ? random() % rule->second.size() : 0], grammar, random, depth - 1);
    }
  }
  return result;
}

}  // namespace

std::string random_loop(std::uint64_t seed) {
  static const Grammar grammar{{'R', {"1:n", "1:n", "n:-1:1", "2:3:n", "n:-7:3", "5:5", "p", "find(x > 0)"}},
                               {'V',
                                {"i", "t", "u", "3", "0.1", "n", "x(i)", "x(end + 1 - i)", "x(p(i))", "m(i, 2)",
                                 "m(mod(i, 7) + 1, end)", "rand", "pi", "numel(x)", "d(i)"}},
                               {'E',
                                {"V", "V", "(E + E)", "(E - E)", "E * E", "E / (1 + abs(E))", "(-E)", "(E)^2",
                                 "mod(+(E), 7)", "rem(+(E), 0.3)", "floor(E)", "round(E)", "fix(E)", "sign(E)",
                                 "max(E, E)", "min(E, nan)", "sqrt(abs(E))", "(+(C))", "mod(i, 9)^mod(i, 14)"}},
                               {'C',
                                {"E < E", "E >= E", "mod(i, 3) == 0", "!(C)", "(C) && (C)", "(C) || (C)", "(C) & (C)",
                                 "(C) | (C)", "i > 1 && x(i - 1) > 0"}},
                               {'F',
                                {"sin(V)", "cos(V)", "tan(V)", "exp(x(i))", "log(i)", "log10(i)", "tanh(V)",
                                 "atan2(V, V)", "i^0.3", "hypot(V, V)", "erf(V)", "asin(1 / i)"}},
                               {'J', {"1:3", "3:-1:1", "1:mod(i, 4)", "mod(i, 3) + 1:4"}},
                               {'B', {"S", "S\nS", "S\nS\nS"}},
                               {'S',
                                {"a(i) = E;",
                                 "b(2 * i + 1) = E;",
                                 "b(2 * i) = E; u = b(2 * i);",
                                 "c(2, i) = E;",
                                 "d(i) += E;",
                                 "d(i) = d(i) * E;",
                                 "g(p(i)) = E;",
                                 "l(i) = C;",
                                 "t = E;",
                                 "u = E;",
                                 "w = C;",
                                 "w = E;",
                                 "s += floor(mod(+(E), 1000));",
                                 "s = 1 + s - i;",
                                 "lo = min(lo, E);",
                                 "hi = max(E, hi);",
                                 "f(i) = F;",
                                 "r += abs(F);",
                                 "q *= 1 + 1 / i^2;",
                                 "if C, B, end",
                                 "if C, B, else B, end",
                                 "if C, B, elseif C, B, end",
                                 "if mod(i, 5) == 0, continue; end",
                                 "for j = J, h(i, j) = E + j; end",
                                 "for j = J, t += j; if C, break; end, end",
                                 "for k = 0:0.1:0.3, u += k; B, end",
                                 "v = 0; while v < mod(i, 4), v += 1; if C, continue; end, t = E; end",
                                 "X"}},
                               {'X',
                                {"u = x(i);", "u = x(i + 1);", "u = sqrt(x(i));", "u = x(i / 2);", "u = a(i);",
                                 "u = +w;", "d(1) = i;", "o(i, mod(i, 3) + 1) = i;"}}};
  std::mt19937_64 random(seed);
  std::string script = expanded(
      "n = 300; x = rand(1, n) * 10 - 5; m = rand(n, 3); p = mod((1:n) * 7, n) + 1;\n"
      "a = []; b = [1; 2]; c = []; d = x; g = []; h = 5; l = false; o = []; f = 0; w = 0; j = 0; k = 0; v = 0;\n"
      "s = 1; lo = 0; hi = -inf; r = 0; q = 1;\n"
      "parfor i = R\n t = i; u = 1;\n B\n B\n B\nend\n",
      grammar, random, 7);
  for (const char* const name :
       {"a", "b", "c", "d", "g", "h", "l", "o", "i", "j", "k", "t", "u", "v", "w", "s", "lo", "hi", "rand"})
    script.append("z = ").append(name).append("; disp([z z]); printf('%.17g ', size(z), z + 0);\n");
  return script + "printf('close: '); printf('%.17g ', size(f), f, r, q);";
}

std::string random_subscripts(std::uint64_t seed) {
  static const Grammar grammar{{'N', {"1", "1", "2", "3", "4", "6", "12"}},
                               {'V', {"i", "i", "j", "t", "N", "p(i)"}},
                               {'I', {"V", "V", "I + I", "I + I", "N * V", "N * V", "(40 - V)", "(I) / N", "V * V"}},
                               {'A', {"a(I)", "a(I)", "a(I)", "b(I, I)"}},
                               {'R', {"1:N", "N:N:12", "N:-1:1"}},
                               {'S', {"A = 1;", "A = A;", "A += 1;", "t = I;", "if i > N, t = I; end"}}};
  std::mt19937_64 random(seed);
  return expanded(
      "p = mod((1:12) * N, 13) + 1; a = zeros(1, 500); b = zeros(60);\n"
      "parfor i = R, t = i; for j = 1:N, S, S, end; for j = i:i + N, S, end, end",
      grammar, random, 4);
}

}  // namespace octad::test
