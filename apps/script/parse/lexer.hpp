#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace octad::script {

struct Token {
  enum class Type { number, name, keyword, symbol, single_quoted, double_quoted, end_of_input };

  /// For a keyword or a symbol. A line's end is the symbol "\n".
  [[nodiscard]] bool is(std::string_view word) const {
    return (type == Type::symbol || type == Type::keyword) && text == word;
  }

  Type type = Type::end_of_input;
  std::string text{};  ///< Of a string, its contents.
  int line = 1;
  bool after_space = false;
};

/// The last is a `end_of_input`. In square brackets, spaces that part elements become commas, and line ends semicolons.
std::vector<Token> tokens_of(std::string_view script);

/// With `\n` and the like replaced.
std::string unescaped(std::string_view text);

}  // namespace octad::script
