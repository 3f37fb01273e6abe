#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace octad::script {

struct Token {
  enum class Type { number, name, keyword, symbol, single_quoted, double_quoted, end_of_input };

  /// Whether this is the given keyword or symbol. The end of a line is the symbol "\n".
  [[nodiscard]] bool is(std::string_view word) const {
    return (type == Type::symbol || type == Type::keyword) && text == word;
  }

  Type type = Type::end_of_input;
  std::string text{};  ///< A string's text has no quotes around it.
  int line = 1;
  bool after_space = false;
};

/// The last token is always `end_of_input`. Within square brackets, spaces that separate elements become commas, and
/// line ends become semicolons.
std::vector<Token> tokens_of(std::string_view script);

/// Replaces escapes such as `\n` with their characters.
std::string unescaped(std::string_view text);

}  // namespace octad::script
