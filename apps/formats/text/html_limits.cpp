#include "formats/text/html_limits.hpp"

#include <gumbo.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace octad::apps {
namespace {

// Browsers stop nesting at 512.
constexpr std::size_t most_open_elements = 20'000;
constexpr std::size_t most_attributes = 10'000;

constexpr std::array without_content{GUMBO_TAG_AREA,   GUMBO_TAG_BASE,  GUMBO_TAG_BR,   GUMBO_TAG_COL,
                                     GUMBO_TAG_EMBED,  GUMBO_TAG_FRAME, GUMBO_TAG_HR,   GUMBO_TAG_IMG,
                                     GUMBO_TAG_INPUT,  GUMBO_TAG_LINK,  GUMBO_TAG_META, GUMBO_TAG_PARAM,
                                     GUMBO_TAG_SOURCE, GUMBO_TAG_TRACK, GUMBO_TAG_WBR};
/// The next element of the same kind closes these, unless it lies in one of the containers.
constexpr std::array closed_by_next{GUMBO_TAG_A,      GUMBO_TAG_DD, GUMBO_TAG_DT, GUMBO_TAG_LI, GUMBO_TAG_OPTGROUP,
                                    GUMBO_TAG_OPTION, GUMBO_TAG_P,  GUMBO_TAG_RP, GUMBO_TAG_RT, GUMBO_TAG_TBODY,
                                    GUMBO_TAG_TD,     GUMBO_TAG_TH, GUMBO_TAG_TR};
constexpr std::array containers{GUMBO_TAG_DL, GUMBO_TAG_OL, GUMBO_TAG_TABLE, GUMBO_TAG_UL};
constexpr std::array raw_text{GUMBO_TAG_SCRIPT, GUMBO_TAG_STYLE, GUMBO_TAG_TEXTAREA, GUMBO_TAG_TITLE, GUMBO_TAG_XMP};

constexpr std::string_view blanks = " \t\n\f\r";
constexpr std::string_view blanks_and_slash = " \t\n\f\r/";
constexpr std::string_view name_ends = " \t\n\f\r/>=";
constexpr std::string_view value_ends = " \t\n\f\r>";

std::string_view take(std::string_view& rest, std::size_t bytes) {
  const std::string_view taken = rest.substr(0, bytes);
  rest.remove_prefix(taken.size());
  return taken;
}

void skip_past(std::string_view& rest, std::string_view end) {
  take(rest, rest.find(end));
  take(rest, end.size());
}

/// Skips to the end of a tag, and returns whether it closes itself.
bool skip_attributes(std::string_view& rest) {
  for (std::size_t count = 0; count <= most_attributes; ++count) {
    const bool slash = take(rest, rest.find_first_not_of(blanks_and_slash)).ends_with('/');
    if (rest.empty() || rest.front() == '>') return slash;
    take(rest, rest.find_first_of(name_ends, 1));
    take(rest, rest.find_first_not_of(blanks));
    if (!rest.starts_with('=')) continue;
    take(rest, rest.find_first_not_of(blanks, 1));
    if (rest.starts_with('"') || rest.starts_with('\'')) {
      skip_past(rest, take(rest, 1));
    } else {
      take(rest, rest.find_first_of(value_ends));
    }
  }
  throw std::runtime_error("a tag has more than " + std::to_string(most_attributes) + " attributes");
}

/// Estimates the parser's stack, since only the parser knows all the ways in which tags close others.
class OpenElements {
 public:
  void open(GumboTag tag) {
    if (std::ranges::count(without_content, tag) != 0) return;
    if (std::ranges::count(closed_by_next, tag) != 0) close_unless_nested(tag);
    if (stack_.size() == most_open_elements)
      throw std::runtime_error("its elements nest more than " + std::to_string(most_open_elements) + " deep");
    stack_.push_back(tag);
    ++counts_.at(tag);
  }

  /// Also closes what was opened after the element.
  void close(GumboTag tag) {
    for (const std::size_t count = counts_.at(tag); count != 0 && counts_.at(tag) == count; stack_.pop_back())
      --counts_.at(stack_.back());
  }

 private:
  void close_unless_nested(GumboTag tag) {
    if (counts_.at(tag) == 0) return;
    const auto stops = [tag](GumboTag open) { return open == tag || std::ranges::count(containers, open) != 0; };
    if (*std::ranges::find_if(stack_.rbegin(), stack_.rend(), stops) == tag) close(tag);
  }

  std::vector<GumboTag> stack_;
  std::array<std::size_t, GUMBO_TAG_LAST> counts_{};
};

}  // namespace

void check_html_limits(std::string_view html) {
  OpenElements elements;
  std::optional<GumboTag> raw;  // The element whose text is being skipped.
  for (skip_past(html, "<"); !html.empty(); skip_past(html, "<")) {
    if (!raw && html.starts_with("!--")) {
      skip_past(html, "-->");
      continue;
    }
    const bool closes = html.starts_with('/');
    take(html, closes ? 1 : 0);
    if (html.empty() || std::isalpha(static_cast<unsigned char>(html.front())) == 0) continue;
    const std::string_view name = take(html, html.find_first_of(" \t\n\f\r/><"));
    const GumboTag tag = gumbo_tagn_enum(name.data(), static_cast<unsigned>(name.size()));
    if (raw && !(closes && tag == raw)) continue;
    raw.reset();
    const bool closes_itself = skip_attributes(html);
    if (closes) {
      elements.close(tag);
    } else if (!closes_itself) {
      elements.open(tag);
      if (std::ranges::count(raw_text, tag) != 0) raw = tag;
    }
  }
}

}  // namespace octad::apps
