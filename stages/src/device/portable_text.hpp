// The text of a portable job or a filter, and its translation to C for a device.
#pragma once

#include <octad/detail/function_ref.hpp>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace octad::detail::portable {

struct Token {
  bool operator==(std::string_view other) const { return text == other; }
  [[nodiscard]] bool is_name() const;

  std::string_view text;
  bool follows_space;
};

using Tokens = std::span<const Token>;
using Names = std::set<std::string_view>;

bool holds(Tokens tokens, std::string_view word);

/// A token between its neighbours.
struct Context {
  std::string_view before;
  std::string_view text;
  std::string_view after;
};

/// Translates the words that only one kind of text has.
using OwnWords = FunctionRef<std::optional<std::string>(Context)>;

/// A line for each statement, so that a compiler's log can point at one.
struct Translation {
  std::string types;
  std::string parameters;  ///< The members of a struct: at least one.
  std::string prototypes;
  std::string functions;
};

/// Sorted into parts, since in C++ a struct's members may come in any order, and in C they may not.
struct Text {
  explicit Text(std::string_view text);
  Text(const Text&) = delete;
  Text& operator=(const Text&) = delete;

  /// Each of the text's own names gains the `suffix`, so that none is a word of the device's or ours.
  [[nodiscard]] Translation translated(const std::string& suffix, OwnWords own_words) const;

  std::vector<Token> tokens;
  std::vector<Tokens> types;
  std::vector<Token> parameters;
  std::vector<Tokens> functions;
  Names own_functions;
};

}  // namespace octad::detail::portable
