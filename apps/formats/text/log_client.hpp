// Finds the client's address in a line of a web server's log. Devices run this code too.
#pragma once

#include <cstddef>
#include <octad/octad.hpp>
#include <string_view>

namespace octad::apps {

/// The fields before a line's time: "client ident user". They are read from the right, since a virtual host or a log
/// collector may have put any number of others in front.
class LogFields {
 public:
  OCTAD_FN explicit LogFields(std::string_view text) : rest_(text) {}

  /// Returns the client, without a port. Of a list of forwarded addresses, it is the first.
  OCTAD_FN std::string_view client() {
    const std::string_view user = take();
    LogFields before_user = *this;
    // A user's name may hold spaces, and the ident is nearly always a dash.
    std::string_view ident = take();
    while (!ident.empty() && !is_dash(ident)) ident = take();
    std::string_view named = take_client();
    if (is_address(named)) return named;

    // The client is a host's name, unless an address stands nearer than the collector's tag does.
    if (named.empty()) named = bare(before_user.first_of(user));
    for (std::string_view field = before_user.peek(); !field.empty() && !is_tag(field); field = before_user.peek()) {
      if (const std::string_view address = before_user.take_client(); is_address(address)) return address;
    }
    return named;
  }

 private:
  static constexpr std::size_t none = std::string_view::npos;

  OCTAD_FN std::string_view take() {
    std::size_t end = rest_.size();
    while (end != 0 && rest_[end - 1] == ' ') --end;
    std::size_t start = end;
    while (start != 0 && rest_[start - 1] != ' ') --start;
    const std::string_view field = rest_.substr(start, end - start);
    rest_ = rest_.substr(0, start);
    return field;
  }
  [[nodiscard]] OCTAD_FN std::string_view peek() const { return LogFields(rest_).take(); }

  OCTAD_FN std::string_view take_client() {
    std::string_view field = take();
    while (!peek().empty() && peek().back() == ',') field = take();
    return bare(field);
  }

  /// The third field from the right, or the first if there are fewer. `last` has been taken already.
  [[nodiscard]] OCTAD_FN std::string_view first_of(std::string_view last) const {
    LogFields fields = *this;
    for (int field = 0; field < 2 && !fields.peek().empty(); ++field) last = fields.take();
    return last;
  }

  OCTAD_FN static bool is_dash(std::string_view field) { return field.size() == 1 && field[0] == '-'; }
  OCTAD_FN static bool is_tag(std::string_view field) {
    return field.back() == '|' || (field.back() == ':' && !is_address(field));
  }
  OCTAD_FN static bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }

  /// Whether it is made as an IPv4 or IPv6 address is. A time of day has fewer colons, and no two in a row.
  OCTAD_FN static bool is_address(std::string_view field) {
    std::size_t points = 0;
    std::size_t colons = 0;
    std::size_t letters = 0;
    for (const char byte : field) {
      const bool is_hex_letter = (byte | ' ') >= 'a' && (byte | ' ') <= 'f';
      if (!is_digit(byte) && !is_hex_letter && byte != '.' && byte != ':') return false;
      points += byte == '.' ? 1U : 0U;
      colons += byte == ':' ? 1U : 0U;
      letters += is_hex_letter ? 1U : 0U;
    }
    return colons == 0 ? points == 3 && letters == 0 : colons == 7 || field.find("::") != none;
  }

  /// Strips quotes, brackets, the rest of a list and a port. Before an IPv4 address, it also strips what ends in a
  /// colon, such as "::ffff:", or the file's name that grep prints.
  OCTAD_FN static std::string_view bare(std::string_view field) {
    while (!field.empty() && (field.front() == '"' || field.front() == '[')) field.remove_prefix(1);
    std::size_t size = 0;
    while (size != field.size() && field[size] != ',' && field[size] != '"' && field[size] != ']') ++size;
    field = field.substr(0, size);
    const std::size_t colon = field.rfind(':');
    if (colon == none || colon == 0) return field;
    const std::string_view last = field.substr(colon + 1);
    if (last.find('.') != none) return last;
    const std::size_t earlier = field.rfind(':', colon - 1);
    const std::string_view host = field.substr(earlier + 1, colon - (earlier + 1));
    return earlier == none || host.find('.') != none ? host : field;
  }

  std::string_view rest_;
};

}  // namespace octad::apps
