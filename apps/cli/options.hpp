#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace octad::apps {

struct Option {
  std::string name{};      ///< The long name, without its dashes.
  char letter = 0;         ///< The short name, or 0 if it has none.
  std::string argument{};  ///< What the help calls its value; empty for a flag.
  std::string help{};
  /// Throws `std::invalid_argument` to refuse the value.
  std::function<void(std::string_view)> take{};
  /// The release that added it, counted from 0. It takes no abbreviation away from an earlier option.
  unsigned release = 0;

  /// Calls `take`, and turns a refusal into an `Error` that names the option.
  void set(std::string_view value) const;
};
using Options = std::vector<Option>;

inline Options operator+(Options first, const Options& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// Returns the options, marked as added by that release.
Options since_release(unsigned release, Options options);

Option flag(std::string name, char letter, std::string help, bool& value);
Option file_option(std::string name, char letter, std::string help, std::optional<std::string>& path);

/// Takes the options from `arguments`, whose first is the command, as GNU programs do. Returns the operands.
std::vector<std::string> parse(const Options& options, std::span<char*> arguments);
std::string describe(const Options& options);

std::uint64_t parse_number(std::string_view text, std::uint64_t least,
                           std::uint64_t most = std::numeric_limits<std::uint64_t>::max());
/// Reads a number of bytes, which may end in K, M, G or T for a power of 1024.
std::size_t parse_size(std::string_view text, std::string_view least = "");
double parse_real(std::string_view text, double least, double most);
/// Splits `text` at its commas. `\,` stands for a comma inside a part.
std::vector<std::string> split_list(std::string_view text);
/// Returns the index of `text` among `names`.
std::size_t parse_choice(std::string_view text, std::span<const std::string_view> names);

}  // namespace octad::apps
