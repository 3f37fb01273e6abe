// These targets fuzz characters, words, patterns and log lines.
#include <utf8proc.h>

#include <vector>

#include "formats/text/automaton.hpp"
#include "formats/text/raw_lines.hpp"
#include "formats/text/unicode.hpp"
#include "formats/text/utf8.hpp"
#include "formats/text/words.hpp"
#include "fuzz/targets.hpp"
#include "jobs/pageviews.hpp"
#include "jobs/wordcount.hpp"

namespace octad::fuzz {
namespace {

using Words = std::vector<std::string>;

/// Returns the size in bytes of the first character, or 0 if it is not valid.
std::size_t first_character(std::string_view text, utf8proc_int32_t& code) {
  const auto size = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &code);
  return size > 0 ? static_cast<std::size_t>(size) : 0;
}

Words model_words(std::string_view valid) {
  std::string kept(valid);
  for (std::size_t at = 0; (at = kept.find("\u00AD", at)) != std::string::npos;) kept.erase(at, 2);
  const std::string normal = apps::to_nfc(kept);
  Words words;
  std::size_t gap = 2;  // The gap since the last letter is 0 for none, 1 for just a joiner, and more otherwise.
  char32_t joiner = 0;
  utf8proc_int32_t code = 0;
  for (std::string_view rest = normal; !rest.empty();) {
    rest.remove_prefix(first_character(rest, code));
    if (std::string_view("LMN").find(utf8proc_category_string(code)[0]) == std::string_view::npos) {
      joiner = code == U'’' ? U'\'' : static_cast<char32_t>(code);
      gap += joiner == U'\'' || joiner == U'\u200C' || joiner == U'\u200D' ? 1 : 2;
      continue;
    }
    if (gap > 1) words.emplace_back();
    if (gap == 1) apps::append_utf8(words.back(), joiner);
    apps::append_utf8(words.back(), static_cast<char32_t>(utf8proc_tolower(code)));
    gap = 0;
  }
  return words;
}

void append_words(Words& words, std::string_view bytes) {
  apps::for_each_word(apps::to_utf8(bytes), [&](std::string_view word) { words.emplace_back(word); });
}

std::string folded(std::string_view text, bool ignore_case) {
  std::string lower(text);
  for (char& byte : lower) byte = ignore_case && byte >= 'A' && byte <= 'Z' ? static_cast<char>(byte | ' ') : byte;
  return lower;
}

}  // namespace

void fuzz_utf8(std::string_view input) {
  std::size_t valid = 0;
  utf8proc_int32_t code = 0;
  while (const std::size_t size = first_character(input.substr(valid), code)) {
    require(apps::decode_utf8(input.substr(valid)).code == static_cast<char32_t>(code), "utf8proc decodes alike");
    valid += size;
  }
  require(apps::valid_utf8_prefix(input) == valid, "utf8proc finds the same bytes valid");
  const std::string mended = apps::to_utf8(input);
  require(mended.starts_with(input.substr(0, valid)), "valid text is kept");
  require(apps::valid_utf8_prefix(mended) == mended.size(), "any bytes become valid text");
}

// The input is two bytes that place the text within the scanner's steps and windows, a byte that says where to cut, and
// then the text.
void fuzz_words(std::string_view input) {
  const std::size_t placing = take_byte(input);
  const std::size_t lead = placing < 4 ? apps::token_window - 64 : placing < 16 ? 512 - 64 : 0;
  std::string text(lead + take_byte(input) % 64, placing % 2 == 0 ? ' ' : 'A');
  const std::size_t cut = text.size() + take_byte(input);
  text += input;

  Words whole;
  append_words(whole, text);
  require(whole == model_words(apps::to_utf8(text)), "words are as they are defined");
  const std::string_view view = text;
  const std::size_t split = apps::whole_words(view.substr(0, cut));
  Words pieces;
  append_words(pieces, view.substr(0, split));
  append_words(pieces, view.substr(split));
  require(pieces == whole, "a text gives the same words wherever it is cut");

  Words plain;
  const std::string plain_text = apps::plain_text(apps::to_utf8(text));
  const auto emit = [&](auto word, int /*count*/) { plain.emplace_back(word); };
  apps::for_each_raw_line(plain_text, [&](std::string_view line) { apps::PortableWordCount{}.map(line, emit); });
  require(plain == whole, "a device finds the same words");
}

// The input is a byte that says whether to ignore case, a line to search, and a pattern on each further line.
void fuzz_automaton(std::string_view input) {
  const bool ignore_case = take_byte(input) % 2 != 0;
  const std::string_view line = take_until('\n', input);
  std::vector<std::string_view> patterns;
  apps::for_each_raw_line(input, [&](std::string_view pattern) { patterns.emplace_back(pattern); });

  const apps::Automaton automaton(patterns, ignore_case);
  std::uint32_t state = automaton.start;
  for (const char byte : line) state = automaton.step(state, automaton.classes.at(static_cast<std::uint8_t>(byte)));
  const std::string searched = folded(line, ignore_case);
  const auto is_there = [&](std::string_view pattern) {
    return searched.find(folded(pattern, ignore_case)) != std::string::npos;
  };
  require((state == 0) == std::ranges::any_of(patterns, is_there), "the automaton agrees with a plain search");

  std::vector<std::uint64_t> found;
  apps::for_each_line_with(line, input, [&](std::string_view, std::uint64_t before) { found.push_back(before); });
  for (std::size_t index = 0; index < patterns.size(); ++index) {
    require((patterns[index].find(line) != std::string::npos) == std::ranges::binary_search(found, index),
            "the quick search finds the lines that hold a string");
  }
}

void fuzz_log(std::string_view input) {
  const std::string_view line = take_until('\n', input);
  std::size_t pairs = 0;
  const auto emit = [&](const apps::Visits::Key& key, apps::Visits::Value /*views*/) {
    ++pairs;
    const auto [path, client] = key;
    if (path == std::string_view(&apps::no_request, 1)) return;
    require(line.find(path) != std::string_view::npos && line.find(client) != std::string_view::npos,
            "both are quoted");
    require(path.find_first_of("?\t") == std::string_view::npos, "a path has no query, and fits a column");
    require(client.find(' ') == std::string_view::npos, "a client is one field");
  };
  apps::Visits::map(line, emit);
  require(pairs == (line.empty() ? 0 : 1), "a line is counted once");
}

}  // namespace octad::fuzz
