#pragma once

#include <array>
#include <octad/octad.hpp>

#include "text/decoder.hpp"

namespace octad::apps {

/// No path has an LF, so this one can stand for the lines without a request.
inline constexpr char no_request = '\n';

/// Counts each client's requests for each path, in lines such as
///   client ident user [time] "METHOD /path?query HTTP/1.1" status bytes ...
struct Visits {
  using Item = std::string_view;
  using Key = std::pair<std::string_view, std::string_view>;
  using Value = std::uint64_t;
  static constexpr std::size_t none = std::string_view::npos;

  OCTAD_FN static void map(std::string_view line, auto& emit) {
    if (line.empty()) return;
    const std::string_view request = request_in(line);
    const std::size_t space = request.find(' ');
    if (space == none || space == 0 || space + 1 == request.size() || !is_method(request.substr(0, space))) {
      const char path = no_request;
      return emit({{&path, 1}, {}}, 1);
    }
    std::string_view target = request.substr(space + 1);
    target = target.substr(0, target.rfind(" HTTP/"));
    emit({target.substr(0, target.find('?')), line.substr(0, line.find(' '))}, 1);
  }

  OCTAD_FN static Value combine(Value a, Value b) { return a + b; }

  /// What stands in quotes after the time; a backslash escapes a quote.
  OCTAD_FN static std::string_view request_in(std::string_view line) {
    const std::size_t time_end = line.find("] \"", line.find(" ["));
    if (time_end == none) return {};
    const std::string_view rest = line.substr(time_end + 3);
    std::size_t end = 0;
    while (end < rest.size() && rest[end] != '"') end += rest[end] == '\\' ? 2U : 1U;
    return end < rest.size() ? rest.substr(0, end) : std::string_view();
  }

  OCTAD_FN static bool is_method(std::string_view word) {
    std::size_t letters = 0;
    for (const char byte : word)
      letters += ((byte | ' ') >= 'a' && (byte | ' ') <= 'z') || byte == '-' || byte == '_' ? 1U : 0U;
    return letters == word.size();
  }

  std::string_view prepare(const Chunk& chunk, std::string& storage) const { return decoder->decode(chunk, storage); }

  Decoder* decoder;
};

/// Turns those into each path's views and visitors.
struct PageViews {
  using Item = Pair<Visits::Key, Visits::Value>;
  using Key = std::string_view;
  using Value = std::array<std::uint64_t, 2>;

  OCTAD_FN static void map(const Item& visits, auto& emit) { emit(visits.key.first, {visits.value, 1}); }
  OCTAD_FN static Value combine(Value a, Value b) { return {a[0] + b[0], a[1] + b[1]}; }
};

}  // namespace octad::apps
