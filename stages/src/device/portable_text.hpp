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

/// Translates the tokens that are special in a job, or in a filter. It returns nothing for the others.
using OwnWords = FunctionRef<std::optional<std::string>(Context)>;

/// The translated parts. Each statement has a line of its own, so that a compiler's log can point at it.
struct Translation {
  std::string types;
  std::string parameters;  ///< The members of a struct. There is always at least one, as C requires.
  std::string prototypes;
  std::string functions;
};

/// A text, split into its kinds of declaration. C++ allows a struct's members in any order, but C needs each name to be
/// declared before its use.
struct Text {
  explicit Text(std::string_view text);
  Text(const Text&) = delete;
  Text& operator=(const Text&) = delete;

  /// Each name that the text defines gains `suffix`, so that it cannot clash with a name of the device's or of ours.
  [[nodiscard]] Translation translated(const std::string& suffix, OwnWords own_words) const;

  std::vector<Token> tokens;
  std::vector<Tokens> types;
  std::vector<Token> parameters;
  std::vector<Tokens> functions;
  Names own_functions;
};

}  // namespace octad::detail::portable
