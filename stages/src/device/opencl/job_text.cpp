#include "device/opencl/job_text.hpp"

#include <algorithm>
#include <octad/error.hpp>
#include <set>
#include <span>
#include <vector>

namespace octad::detail {
namespace {

struct Token {
  bool operator==(std::string_view other) const { return text == other; }

  std::string_view text;
  bool follows_space;
};

using Tokens = std::span<const Token>;
using Names = std::set<std::string_view>;

constexpr std::string_view kept_words =
    " Bytes Item Key Nothing Value bool break case char const continue default do double else enum false float for "
    "goto "
    "if inline int long return short signed size_t sizeof static struct switch true typedef uchar uint ulong union "
    "unsigned ushort void volatile while ";

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_letter(char letter) {
  return letter == '_' || (letter & 0x80) != 0 || ((letter | ' ') >= 'a' && (letter | ' ') <= 'z');
}
bool is_number(std::string_view text) {
  return is_digit(text[0]) || (text.size() > 1 && text[0] == '.' && is_digit(text[1]));
}

std::size_t token_size(std::string_view text) {
  std::size_t size = 1;
  const auto take_while = [&](auto belongs) {
    while (size < text.size() && belongs(text[size])) ++size;
    return size;
  };
  if (is_number(text))
    return take_while([](char next) { return is_letter(next) || is_digit(next) || next == '.' || next == '\''; });
  if (is_letter(text[0])) return take_while([](char next) { return is_letter(next) || is_digit(next); });
  if (text[0] != '\'' && text[0] != '"') return 1;
  while (size < text.size() && text[size] != text[0]) size += text[size] == '\\' ? 2U : 1U;
  return std::min(size + 1, text.size());
}

// The preprocessor has taken out the comments, and left single spaces.
std::vector<Token> tokens_of(std::string_view text) {
  std::vector<Token> tokens;
  for (std::size_t end = 0, at = 0; (at = text.find_first_not_of(' ', end)) != std::string_view::npos;) {
    tokens.push_back({text.substr(at, token_size(text.substr(at))), at != end});
    end = at + tokens.back().text.size();
  }
  return tokens;
}

/// How many tokens there are up to and with the first `end` outside any brackets.
std::size_t size_through(Tokens tokens, std::string_view end) {
  int depth = 0;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    depth += int{tokens[at] == "(" || tokens[at] == "{"} - int{tokens[at] == ")" || tokens[at] == "}"};
    if (depth == 0 && tokens[at] == end) return at + 1;
  }
  return tokens.size();
}

bool holds(Tokens tokens, std::string_view word) {
  return std::ranges::any_of(tokens, [&](const Token& token) { return token == word; });
}

bool holds_any(Tokens tokens, const Names& names) {
  return std::ranges::any_of(tokens, [&](const Token& token) { return names.contains(token.text); });
}

/// In C++ a struct's members may come in any order, and in C they may not.
struct Parts {
  explicit Parts(Tokens text) {
    for (Tokens rest = text; !rest.empty();) {
      const Token& first = rest.front();
      const bool is_function = first == "OCTAD_FUNCTION" || first == "OCTAD_MAP" || first == "OCTAD_COMBINE";
      const bool is_list = first == "OCTAD_PARAMETERS" || first == "OCTAD_SIDE_DATA";
      const std::string_view end = is_list ? ")" : ";";
      const Tokens part = rest.first(size_through(rest, is_function ? "}" : end));
      rest = rest.subspan(part.size());
      if (first == "OCTAD_FUNCTION") own_functions.insert((std::find(part.begin(), part.end(), "(") - 1)->text);
      if (first == "OCTAD_PARAMETERS") parameters.insert(parameters.end(), part.begin() + 2, part.end() - 1);
      if (!is_list && first != ";") (is_function ? functions : types).push_back(part);
    }
  }

  std::vector<Tokens> types;
  std::vector<Token> parameters;
  std::vector<Tokens> functions;
  Names own_functions;
};

// Only the strings of a pair are copied to and from a device. Any other would point into the wrong memory.
void require_visible_strings(const Parts& parts) {
  Names with_strings{"Bytes"};
  Names hiding;
  for (const Tokens type : parts.types) {
    if (!holds_any(type, with_strings)) continue;
    const bool hides = holds(type, "{") || holds_any(type, hiding);
    for (std::size_t at = 1; at + 1 < type.size(); ++at) {
      const bool is_name = is_letter(type[at].text[0]) && (type[at - 1] == "struct" || at + 2 == type.size());
      if (is_name) with_strings.insert(type[at].text);
      if (is_name && hides) hiding.insert(type[at].text);
    }
  }
  for (const std::string_view type : {"Item", "Key", "Value"}) {
    if (hiding.contains(type))
      throw Error("cannot run on opencl: the job's " + std::string(type) + " has Bytes in a struct; use OCTAD_PAIR");
  }
  if (holds_any(parts.parameters, with_strings))
    throw Error("cannot run on opencl: the job has Bytes among its parameters; use OCTAD_ARRAY(uchar)");
}

// OpenCL's `long` is the host's `long long`.
std::string number_in_opencl(std::string_view number) {
  std::string text;
  for (const char letter : number) {
    if (letter != '\'' && !((letter | ' ') == 'l' && text.ends_with(letter))) text += letter;
  }
  return text;
}

/// A name that is called, but not defined by the job, is one of the portable words or a function such as `sqrt`.
std::string in_opencl(Tokens tokens, std::size_t at, const Names& own_functions) {
  std::string word(tokens[at].text);
  const std::string_view before = at != 0 ? tokens[at - 1].text : "";
  if (word == "(" && before == "OCTAD_MAP") return "(const Job* job, Emitter* emitter, ";
  if (word == "(" && before == "OCTAD_COMBINE") return "(const Job* job, ";
  if (word == "(" && before == "emit") return "(emitter, ";
  if (word == "OCTAD_MAP") return "static void map";
  if (word == "OCTAD_COMBINE") return "static Value combine";
  if (word == "OCTAD_FUNCTION") return "static";
  if (word == "this") return "job";
  if (word == "long" && before == "long") return "";
  if (is_number(word)) return number_in_opencl(word);
  if (!is_letter(word[0]) || kept_words.find(' ' + word + ' ') != std::string_view::npos) return word;
  const bool is_called = at + 1 < tokens.size() && tokens[at + 1] == "(";
  return is_called && !own_functions.contains(word) ? word : word + '_';
}

/// A line for each statement, so that a compiler's log can point at one.
std::string in_opencl(Tokens tokens, const Names& own_functions) {
  std::string text;
  int parentheses = 0;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at].follows_space && !text.empty() && !text.ends_with('\n')) text += ' ';
    text += in_opencl(tokens, at, own_functions);
    parentheses += int{tokens[at] == "("} - int{tokens[at] == ")"};
    if (parentheses == 0 && (tokens[at] == ";" || tokens[at] == "{" || tokens[at] == "}")) text += '\n';
  }
  return text;
}

}  // namespace

JobText::JobText(std::string_view portable) {
  const std::vector<Token> tokens = tokens_of(portable);
  const Parts parts(tokens);
  require_visible_strings(parts);
  uses_doubles = holds(tokens, "double");

  const auto translated = [&](Tokens part) { return in_opencl(part, parts.own_functions); };
  for (const Tokens type : parts.types) declarations += translated(type);
  declarations += "typedef struct {\n" + (parts.parameters.empty() ? "uchar unused;\n" : translated(parts.parameters)) +
                  "} Job;\ntypedef struct Emitter Emitter;\n";
  for (const Tokens function : parts.functions) {
    declarations += translated({function.begin(), std::find(function.begin(), function.end(), "{")}) + ";\n";
    functions += translated(function);
  }
}

}  // namespace octad::detail
