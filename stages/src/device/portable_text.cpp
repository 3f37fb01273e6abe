#include "device/portable_text.hpp"

#include <algorithm>

namespace octad::detail::portable {
namespace {

constexpr std::string_view kept_words =
    " bool break case char const continue default do double else enum false float for goto if inline int long return "
    "short signed size_t sizeof static struct switch true typedef uchar uint ulong union unsigned ushort void volatile "
    "while ";

bool is_digit(char character) { return character >= '0' && character <= '9'; }
bool is_letter(char character) {
  return character == '_' || (character & 0x80) != 0 || ((character | ' ') >= 'a' && (character | ' ') <= 'z');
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

/// Counts the tokens up to and including the first `end` that is outside any brackets.
std::size_t size_through(Tokens tokens, std::string_view end) {
  int depth = 0;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    depth += int{tokens[at] == "(" || tokens[at] == "{"} - int{tokens[at] == ")" || tokens[at] == "}"};
    if (depth == 0 && tokens[at] == end) return at + 1;
  }
  return tokens.size();
}

// Drops the digit separators and turns the suffix `LL` into `L`, since OpenCL's `long` is the host's `long long`.
std::string number_in_c(std::string_view number) {
  std::string text;
  for (const char character : number) {
    if (character != '\'' && !((character | ' ') == 'l' && text.ends_with(character))) text += character;
  }
  return text;
}

struct Translator {
  /// Translates one token. A name that the text calls but does not define stays as it is, since it is a portable
  /// function such as `size_of`, or a built-in such as `sqrt`.
  [[nodiscard]] std::string word_for(Context context) const {
    if (std::optional<std::string> own = own_words(context)) return *std::move(own);
    std::string word(context.text);
    if (word == "long" && context.before == "long") return "";
    if (is_number(word)) return number_in_c(word);
    if (!is_letter(word[0]) || kept_words.find(' ' + word + ' ') != std::string_view::npos) return word;
    return context.after == "(" && !own_functions.contains(word) ? word : word + suffix;
  }

  std::string operator()(Tokens tokens) const {
    std::string text;
    int parentheses = 0;
    for (std::size_t at = 0; at < tokens.size(); ++at) {
      if (tokens[at].follows_space && !text.empty() && !text.ends_with('\n')) text += ' ';
      text += word_for(
          {at != 0 ? tokens[at - 1].text : "", tokens[at].text, at + 1 < tokens.size() ? tokens[at + 1].text : ""});
      parentheses += int{tokens[at] == "("} - int{tokens[at] == ")"};
      if (parentheses == 0 && (tokens[at] == ";" || tokens[at] == "{" || tokens[at] == "}")) text += '\n';
    }
    return text;
  }

  const Names& own_functions;
  const std::string& suffix;
  OwnWords own_words;
};

}  // namespace

bool Token::is_name() const { return is_letter(text[0]); }

bool holds(Tokens tokens, std::string_view word) {
  return std::ranges::any_of(tokens, [&](const Token& token) { return token == word; });
}

Text::Text(std::string_view text) : tokens(tokens_of(text)) {
  const Names function_starts{"OCTAD_COMBINE", "OCTAD_FUNCTION", "OCTAD_MAP", "OCTAD_WORK"};
  const Names list_starts{"OCTAD_PARAMETERS", "OCTAD_RATES", "OCTAD_SIDE_DATA"};
  for (Tokens rest = tokens; !rest.empty();) {
    const Token& first = rest.front();
    const bool is_function = function_starts.contains(first.text);
    const bool is_list = list_starts.contains(first.text);
    const std::string_view end = is_list ? ")" : ";";
    const Tokens part = rest.first(size_through(rest, is_function ? "}" : end));
    rest = rest.subspan(part.size());
    if (first == "OCTAD_FUNCTION") own_functions.insert((std::find(part.begin(), part.end(), "(") - 1)->text);
    if (first == "OCTAD_PARAMETERS") parameters.insert(parameters.end(), part.begin() + 2, part.end() - 1);
    if (!is_list && first != ";") (is_function ? functions : types).push_back(part);
  }
}

Translation Text::translated(const std::string& suffix, OwnWords own_words) const {
  const Translator in_c{own_functions, suffix, own_words};
  Translation result;
  for (const Tokens type : types) result.types += in_c(type);
  result.parameters = parameters.empty() ? "uchar unused;\n" : in_c(parameters);
  for (const Tokens function : functions) {
    result.prototypes += in_c({function.begin(), std::find(function.begin(), function.end(), "{")}) + ";\n";
    result.functions += in_c(function);
  }
  return result;
}

}  // namespace octad::detail::portable
