#include "script/parse/lexer.hpp"

#include <algorithm>
#include <charconv>
#include <optional>

#include "script/parse/error.hpp"

namespace octad::script {
namespace {

using Words = std::initializer_list<std::string_view>;

bool is_among(std::string_view word, Words words) { return std::ranges::find(words, word) != words.end(); }

bool is_keyword(std::string_view word) {
  return is_among(word, {"break", "continue", "else", "elseif", "end", "endfor", "endif", "endparfor", "endsec",
                         "endwhile", "for", "if", "parfor", "parsec", "while"});
}

bool is_unsupported_keyword(std::string_view word) {
  return is_among(word, {"case", "catch", "classdef", "do", "end_try_catch", "end_unwind_protect", "endfunction",
                         "endswitch", "function", "global", "otherwise", "persistent", "return", "spmd", "switch",
                         "try", "until", "unwind_protect", "unwind_protect_cleanup"});
}

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool starts_name(char letter) { return letter == '_' || ((letter | 0x20) >= 'a' && (letter | 0x20) <= 'z'); }
bool is_one_of(char letter, std::string_view letters) { return letters.find(letter) != std::string_view::npos; }

class Lexer {
 public:
  explicit Lexer(std::string_view script) : rest_(script) {}

  std::vector<Token> run() try {
    skip_comment_lines();
    while (skip_space(), !rest_.empty()) {
      if (in_matrix() && after_space_ && after_value() && at_value()) add(Token::Type::symbol, ",");
      read_token();
    }
    line_ = tokens_.empty() ? 1 : tokens_.back().line;
    add(Token::Type::end_of_input, "");
    return std::move(tokens_);
  } catch (const Error& error) {
    throw ScriptError(line_, error.what());
  }

 private:
  [[nodiscard]] char peek(std::size_t ahead = 0) const { return ahead < rest_.size() ? rest_[ahead] : '\n'; }
  [[nodiscard]] std::string_view rest_of_line() const { return rest_.substr(0, rest_.find('\n')); }
  [[nodiscard]] bool in_matrix() const { return open_.ends_with('['); }
  [[nodiscard]] bool at_number() const { return is_digit(peek()) || (peek() == '.' && is_digit(peek(1))); }

  [[nodiscard]] bool after_value() const {
    if (tokens_.empty()) return false;
    const Token& last = tokens_.back();
    if (last.type == Token::Type::keyword) return last.is("end") && !open_.empty();
    return last.type != Token::Type::symbol || is_among(last.text, {")", "]", "'", ".'"});
  }

  [[nodiscard]] bool at_value() const {
    if (is_one_of(peek(), "+-")) return !is_one_of(peek(1), " \t");
    if (is_one_of(peek(), "!~")) return peek(1) != '=';
    return at_number() || starts_name(peek()) || is_one_of(peek(), "(['\"");
  }

  std::string_view take(std::size_t size) {
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  void add(Token::Type type, std::string_view text) {
    tokens_.push_back({type, std::string(text), line_, after_space_});
  }

  void end_line() {
    take(rest_of_line().size() + 1);
    ++line_;
  }

  /// If the rest of the line is a comment, this returns what follows its `%` or `#`.
  [[nodiscard]] std::optional<std::string_view> comment() const {
    const std::string_view line = rest_of_line();
    const std::size_t start = line.find_first_not_of(" \t");
    if (start == std::string_view::npos || !is_one_of(line[start], "%#")) return {};
    return line.substr(start + 1, line.find_last_not_of(" \t\r") - start);
  }

  /// Lines that hold only a comment do not end a statement, or a row of a matrix.
  void skip_comment_lines() {
    for (int depth = 0; !rest_.empty() && (depth > 0 || comment()); end_line())
      depth = std::max(depth + int{comment() == "{"} - int{comment() == "}"}, 0);
  }

  void next_line() {
    end_line();
    skip_comment_lines();
  }

  void skip_space() {
    const std::size_t size = rest_.size();
    while (!rest_.empty()) {
      if (is_one_of(peek(), " \t\r")) {
        take(1);
      } else if (is_one_of(peek(), "%#")) {
        if (comment() == "{") refuse("a block comment must start on a line of its own");
        take(rest_of_line().size());
      } else if (rest_.starts_with("...") || (peek() == '\n' && open_.ends_with('('))) {
        next_line();
      } else {
        break;
      }
    }
    after_space_ = rest_.size() != size;
  }

  void read_token() {
    if (peek() == '\n') {
      add(Token::Type::symbol, in_matrix() ? ";" : "\n");
      return next_line();
    }
    if (at_number()) return read_number();
    if (starts_name(peek())) return read_word();
    if (peek() == '"' || (peek() == '\'' && !after_value())) return read_string();
    read_symbol();
  }

  [[nodiscard]] std::size_t after_digits(std::size_t size) const {
    while (is_digit(peek(size))) ++size;
    return size;
  }

  [[nodiscard]] std::size_t after_name(std::size_t size) const {
    while (starts_name(peek(size)) || is_digit(peek(size))) ++size;
    return size;
  }

  void read_number() {
    std::size_t size = after_digits(0);
    if (peek(size) == '.' && !is_one_of(peek(size + 1), "*/\\^'.")) size = after_digits(size + 1);
    const std::size_t exponent = size + (is_one_of(peek(size + 1), "+-") ? 2 : 1);
    if (is_one_of(peek(size), "eE") && is_digit(peek(exponent))) size = after_digits(exponent);
    if (starts_name(peek(size))) refuse("`{}` is not a real decimal number", take(after_name(size)));
    add(Token::Type::number, take(size));
  }

  void read_word() {
    const std::string_view word = take(after_name(0));
    if (is_unsupported_keyword(word)) refuse("`{}` is outside the subset", word);
    add(is_keyword(word) ? Token::Type::keyword : Token::Type::name, word);
  }

  void read_string() {
    const char quote = take(1).front();
    std::string text;
    while (peek() != quote || peek(1) == quote) {
      const bool is_escape = quote == '"' && peek() == '\\';
      if (peek(is_escape ? 1 : 0) == '\n') refuse("syntax error: a string is not closed");
      if (peek() == quote) take(1);
      text += take(is_escape ? 2 : 1);
    }
    take(1);
    quote == '"' ? add(Token::Type::double_quoted, unescaped(text)) : add(Token::Type::single_quoted, text);
  }

  void read_symbol() {
    const std::string_view pair = rest_.substr(0, 2);
    if (is_among(pair, {"++", "--"})) refuse("`{}` is outside the subset; write `{}= 1`", pair, peek());
    if (is_among(pair, {"==", "~=", "!=", "<=", ">=", "&&", "||", ".*", "./", ".\\", ".^", ".'",
                        "+=", "-=", "*=", "/=", "^="}))
      return add(Token::Type::symbol, take(2));
    if (is_one_of(peek(), "{}@.")) refuse("`{}` is outside the subset", peek());
    if (peek() < ' ' || peek() > '~') refuse("syntax error at the byte {:#04x}", static_cast<unsigned char>(peek()));
    if (is_one_of(peek(), "([")) open_ += peek();
    if (is_one_of(peek(), ")]") && !open_.empty()) open_.pop_back();
    add(Token::Type::symbol, take(1));
  }

  std::string_view rest_;
  std::vector<Token> tokens_;
  std::string open_;  // The brackets that are not closed yet.
  int line_ = 1;
  bool after_space_ = false;
};

/// Removes the escape that follows a backslash from `text`, and returns the character that it stands for.
char take_escape(std::string_view& text) {
  constexpr std::string_view letters = "abfnrtv\\'\"";
  constexpr std::string_view meanings = "\a\b\f\n\r\t\v\\'\"";
  if (const std::size_t place = text.empty() ? letters.size() : letters.find(text.front()); place < letters.size()) {
    text.remove_prefix(1);
    return meanings[place];
  }
  const bool is_hex = text.starts_with('x');
  const std::string_view digits = is_hex ? text.substr(1) : text.substr(0, 3);
  unsigned char code = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), code, is_hex ? 16 : 8);
  if (error != std::errc{}) refuse("`\\{}` is not a known escape", text.substr(0, 1));
  text.remove_prefix(static_cast<std::size_t>(end - text.data()));
  return static_cast<char>(code);
}

}  // namespace

std::vector<Token> tokens_of(std::string_view script) { return Lexer(script).run(); }

std::string unescaped(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const char letter = text.front();
    text.remove_prefix(1);
    result += letter == '\\' ? take_escape(text) : letter;
  }
  return result;
}

}  // namespace octad::script
