#pragma once

#include <fmt/format.h>

#include <octad/error.hpp>
#include <string_view>

namespace octad::script {

/// An error in a script. Its text starts with the number of the line.
class ScriptError : public Error {
 public:
  ScriptError(int line, std::string_view why) : Error(fmt::format("line {}: {}", line, why)) {}
};

/// Throws an `Error` from code that does not know the line. The lexer or the interpreter turns it into a `ScriptError`.
template <class... Arguments>
[[noreturn]] void refuse(fmt::format_string<Arguments...> why, Arguments&&... arguments) {
  throw Error(fmt::format(why, std::forward<Arguments>(arguments)...));
}

}  // namespace octad::script
