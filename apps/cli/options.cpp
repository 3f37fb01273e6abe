#include "cli/options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <getopt.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <deque>
#include <octad/error.hpp>
#include <stdexcept>

namespace octad::apps {
namespace {

// Returns the code that getopt uses for an option: its letter, or a number above all letters if it has none.
int code_of(const Options& options, const Option& option) {
  return option.letter != 0 ? option.letter : 256 + static_cast<int>(&option - options.data());
}

const Option* find(const Options& options, int code) {
  const auto found = std::ranges::find(options, code, [&](const Option& option) { return code_of(options, option); });
  return found != options.end() ? &*found : nullptr;
}

/// Returns the names of an option: its own, and each abbreviation that was only its in the release that added it.
std::vector<std::string> spellings_of(const Options& options, const Option& option) {
  std::vector<std::string> spellings{option.name};
  for (std::string start = option.name; start.pop_back(), !start.empty();) {
    const auto claims = [&](const Option& other) {
      return other.name == start ||
             (&other != &option && other.release <= option.release && other.name.starts_with(start));
    };
    if (std::ranges::none_of(options, claims)) spellings.push_back(start);
  }
  return spellings;
}

[[noreturn]] void refuse(const Options& options, std::string_view command, std::string_view word, bool lacks_value) {
  if (const Option* const known = find(options, optopt)) {
    throw Error(fmt::format("--{} {}", known->name, lacks_value ? "needs a value" : "takes no value"));
  }
  const std::string option = optopt != 0 ? fmt::format("-{}", static_cast<char>(optopt)) : std::string(word);
  throw Error(fmt::format("{}: not an option of {}, or short for several; --help lists them", option, command));
}

}  // namespace

void Option::set(std::string_view value) const {
  try {
    take(value);
  } catch (const std::invalid_argument& refusal) {
    throw Error(fmt::format("--{}{}: {}", name, argument.empty() ? "" : fmt::format(" '{}'", value), refusal.what()));
  }
}

Option file_option(std::string name, char letter, std::string help, std::optional<std::string>& path) {
  return {std::move(name), letter, "FILE", std::move(help), [&path](std::string_view text) {
            if (text.empty()) throw std::invalid_argument("expected a file name");
            path = text;
          }};
}

Options since_release(unsigned release, Options options) {
  for (Option& option : options) option.release = release;
  return options;
}

Option flag(std::string name, char letter, std::string help, bool& value) {
  return {std::move(name), letter, "", std::move(help), [&value](std::string_view) { value = true; }};
}

std::vector<std::string> parse(const Options& options, std::span<char*> arguments) {
  std::string letters = ":";
  std::deque<std::string> spellings;
  std::vector<option> names;
  for (const Option& known : options) {
    const bool has_value = !known.argument.empty();
    if (known.letter != 0) letters.append(1, known.letter).append(has_value ? ":" : "");
    for (std::string& spelling : spellings_of(options, known)) {
      names.push_back({spellings.emplace_back(std::move(spelling)).c_str(), has_value ? required_argument : no_argument,
                       nullptr, code_of(options, known)});
    }
  }
  names.push_back({});

  optind = 0;
  const auto count = static_cast<int>(arguments.size());
  // NOLINTNEXTLINE(concurrency-mt-unsafe): there is one thread so far.
  for (int code = 0; (code = getopt_long(count, arguments.data(), letters.c_str(), names.data(), nullptr)) != -1;) {
    const Option* const given = find(options, code);
    if (given == nullptr)
      refuse(options, arguments.front(), arguments[static_cast<std::size_t>(optind) - 1], code == ':');
    given->set(optarg != nullptr ? optarg : "");
  }
  return {arguments.begin() + optind, arguments.end()};
}

std::string describe(const Options& options) {
  std::string text;
  for (const Option& option : options) {
    const std::string letter = option.letter != 0 ? fmt::format("-{},", option.letter) : "";
    text += fmt::format("  {:3} {:28} {}\n", letter, fmt::format("--{} {}", option.name, option.argument), option.help);
  }
  return text;
}

std::uint64_t parse_number(std::string_view text, std::uint64_t least, std::uint64_t most) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error == std::errc::result_out_of_range || number > most)
    throw std::invalid_argument(fmt::format("the most is {}", most));
  if (error != std::errc{} || end != text.data() + text.size() || number < least) {
    throw std::invalid_argument(fmt::format("expected a whole number, {} or more", least));
  }
  return number;
}

std::size_t parse_size(std::string_view text, std::string_view least) {
  const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  std::string unit(text.substr(digits));
  for (char& letter : unit) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  const std::size_t power = unit.empty() ? 0 : std::string_view("kmgt").find(unit.front()) + 1;
  const std::string rest = unit.substr(power != 0 ? 1 : 0);
  if (digits == 0 || !(rest.empty() || rest == "b" || (power != 0 && rest == "ib"))) {
    throw std::invalid_argument("expected a size such as 4096, 256K, 16M or 2G");
  }
  const std::size_t shift = 10 * power;
  const std::size_t size = parse_number(text.substr(0, digits), 0, std::numeric_limits<std::size_t>::max() >> shift)
                           << shift;
  if (!least.empty() && size < parse_size(least)) throw std::invalid_argument(fmt::format("the least is {}", least));
  return size;
}

double parse_real(std::string_view text, double least, double most) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size() || !std::isfinite(number)) {
    throw std::invalid_argument("expected a number");
  }
  if (number < least) throw std::invalid_argument(fmt::format("the least is {}", least));
  if (number > most) throw std::invalid_argument(fmt::format("the most is {}", most));
  return number;
}

std::vector<std::string> split_list(std::string_view text) {
  std::vector<std::string> parts(1);
  for (const char letter : text) {
    if (letter == ',' && parts.back().ends_with('\\')) {
      parts.back().back() = ',';
    } else {
      letter == ',' ? void(parts.emplace_back()) : parts.back().push_back(letter);
    }
  }
  return parts;
}

std::size_t parse_choice(std::string_view text, std::span<const std::string_view> names) {
  const auto found = std::ranges::find(names, text);
  if (found == names.end()) throw std::invalid_argument(fmt::format("expected one of {}", fmt::join(names, ", ")));
  return static_cast<std::size_t>(found - names.begin());
}

}  // namespace octad::apps
