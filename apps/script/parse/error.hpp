#pragma once

#include <fmt/format.h>

#include <octad/error.hpp>
#include <string_view>

namespace octad::script {

/// A fault of the script, with its line.
class ScriptError : public Error {
 public:
  ScriptError(int line, std::string_view why) : Error(fmt::format("line {}: {}", line, why)) {}
};

/// For code that knows no line. The evaluator makes a `ScriptError` of it.
template <class... Arguments>
[[noreturn]] void refuse(fmt::format_string<Arguments...> why, Arguments&&... arguments) {
  throw Error(fmt::format(why, std::forward<Arguments>(arguments)...));
}

}  // namespace octad::script
