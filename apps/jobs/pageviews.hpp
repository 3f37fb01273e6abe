#pragma once

#include <algorithm>
#include <array>
#include <octad/octad.hpp>

#include "formats/text/log_client.hpp"
#include "jobs/input/decoder.hpp"

namespace octad::apps {

/// No path holds an LF, so a path of just this byte can stand for the lines without a request.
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
    const std::string_view target = target_of(request_in(line));
    const char skipped = no_request;
    if (target.empty()) return emit({{&skipped, 1}, {}}, 1);
    emit({target.substr(0, target.find('?')), client_in(line)}, 1);
  }

  OCTAD_FN static Value combine(Value a, Value b) { return a + b; }

  OCTAD_FN static std::size_t time_end_in(std::string_view line) { return line.find("] \"", line.find(" [")); }

  /// Returns the quoted text after the time, in which a backslash escapes a quote.
  OCTAD_FN static std::string_view request_in(std::string_view line) {
    const std::size_t time_end = time_end_in(line);
    if (time_end == none) return {};
    const std::string_view rest = line.substr(time_end + 3);
    std::size_t end = 0;
    while (end < rest.size() && rest[end] != '"') end += rest[end] == '\\' ? 2U : 1U;
    return end < rest.size() ? rest.substr(0, end) : std::string_view();
  }

  /// Returns the request's path and query, or an empty view if it has none.
  OCTAD_FN static std::string_view target_of(std::string_view request) {
    const std::size_t space = request.find(' ');
    if (space == none || space == 0 || !is_method(request.substr(0, space)) || request.find('\t') != none) return {};
    const std::string_view rest = request.substr(0, request.rfind(" HTTP/")).substr(space);
    return rest.substr(std::min(rest.find_first_not_of(' '), rest.size()));
  }

  OCTAD_FN static std::string_view client_in(std::string_view line) {
    return LogFields(line.substr(0, line.rfind(" [", time_end_in(line)))).client();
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

/// Turns the result of `Visits` into each path's views and visitors.
struct PageViews {
  using Item = Pair<Visits::Key, Visits::Value>;
  using Key = std::string_view;
  using Value = std::array<std::uint64_t, 2>;

  OCTAD_FN static void map(const Item& visits, auto& emit) { emit(visits.key.first, {visits.value, 1}); }
  OCTAD_FN static Value combine(Value a, Value b) { return {a[0] + b[0], a[1] + b[1]}; }
};

}  // namespace octad::apps
