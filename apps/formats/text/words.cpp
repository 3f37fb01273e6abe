#include "formats/text/words.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "formats/text/unicode.hpp"
#include "formats/text/utf8.hpp"

namespace octad::apps {
namespace {

using Role = Character::Role;

bool is_continuation(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) == 0x80; }

// Returns the role of the character that starts at `at`. It is `unknown` inside a character, and near the end, where
// bytes that are still to come could change it.
Role role_at(std::string_view bytes, std::size_t at) {
  constexpr std::size_t longest = 4;
  if (const Decoded decoded = decode_utf8(bytes.substr(at)); decoded.bytes != 0) return character_of(decoded.code).role;
  if (bytes.size() - at < longest) return Role::unknown;
  for (std::size_t back = 1; back < longest && back <= at && is_continuation(bytes[at]); ++back) {
    if (decode_utf8(bytes.substr(at - back)).bytes > back) return Role::unknown;
  }
  return character_of(from_windows_1252(bytes[at])).role;
}

// A text can be cut before a separator, since NFC joins none to what comes before it, and between two joiners.
bool can_cut(std::string_view bytes, std::size_t at) {
  const Role role = role_at(bytes, at);
  return role == Role::separator ||
         (role == Role::joiner && (bytes[at - 1] == '\'' || bytes.substr(0, at).ends_with("’")));
}

std::string without_soft_hyphens(std::string_view text) {
  constexpr std::string_view hyphen = "\u00AD";
  std::string kept;
  for (std::size_t at = 0; (at = text.find(hyphen)) != std::string_view::npos; text.remove_prefix(at + hyphen.size()))
    kept += text.substr(0, at);
  return kept += text;
}

bool is_ascii(std::string_view token) {
  return std::ranges::none_of(token, [](char byte) { return static_cast<unsigned char>(byte) >= 0x80; });
}

}  // namespace

std::size_t whole_words(std::string_view bytes) {
  for (std::size_t at = bytes.size(); at-- > 1;) {
    if (can_cut(bytes, at)) return at;
  }
  return 0;
}

std::string plain_text(std::string_view text) {
  constexpr std::size_t usual_piece = 512;
  std::string plain;
  plain.reserve(text.size() + text.size() / usual_piece * 2 + 1);
  while (!text.empty()) {
    std::size_t size = std::min(text.size(), usual_piece);
    while (size < text.size() && !can_cut(text, size)) ++size;
    const std::string_view piece = std::exchange(text, text.substr(size)).substr(0, size);
    if (ascii_prefix(piece) == size) {
      plain += piece;
      for (char& byte : std::span(plain).last(size))
        byte = byte >= 'A' && byte <= 'Z' ? static_cast<char>(byte + ('a' - 'A')) : byte;
    } else {
      for_each_word(piece, [&](std::string_view word) { plain.append(word) += ' '; });
    }
    plain += '\n';
  }
  return plain;
}

WordScanner::Batch WordScanner::next() {
  letter_count_ = 0;
  word_edges_.clear();
  std::size_t size = rest_.size() < token_window ? rest_.size() : whole_words(rest_.substr(0, token_window));
  if (size != 0) return scan_window(std::exchange(rest_, rest_.substr(size)).substr(0, size));
  // The next word is longer than a window.
  for (size = token_window; size < rest_.size() && !can_cut(rest_, size);) ++size;
  add_token(std::exchange(rest_, rest_.substr(size)).substr(0, size));
  return decoded();
}

WordScanner::Batch WordScanner::scan_window(std::string_view window) {
  const std::size_t padded = (window.size() / token_step + 1) * token_step;
  std::fill(std::ranges::copy(window, lowered_.begin()).out, lowered_.begin() + padded, ' ');
  const std::span edges(token_edges_.data(), find_tokens(lowered_.data(), padded, token_edges_.data()));
  if (ascii_prefix(window) == window.size()) return {lowered_.data(), edges};

  // ASCII tokens are words as they stand in the lowered window; the others' words are written after it.
  letters_.replace(0, window.size(), lowered_.data(), window.size());
  letter_count_ = window.size();
  for (std::size_t i = 0; i < edges.size(); i += 2) {
    if (is_ascii(window.substr(edges[i], edges[i + 1] - edges[i]))) {
      word_edges_.insert(word_edges_.end(), {edges[i], edges[i + 1]});
    } else {
      // The token includes the separator before it, which a mark may join: "=" and U+0338 are "≠".
      const std::size_t start = edges[i] - (edges[i] != 0 ? 1 : 0);
      add_token(window.substr(start, edges[i + 1] - start));
    }
  }
  return decoded();
}

void WordScanner::add_token(std::string_view token) {
  const std::size_t edges = word_edges_.size();
  if (try_add_words(token, false)) return;
  word_edges_.resize(edges);
  try_add_words(to_nfc(without_soft_hyphens(token)), true);
}

// Returns false if the text is not known to be `normalised`, and holds a character that normalising may change.
bool WordScanner::try_add_words(std::string_view text, bool normalised) {
  // Lower case is at most half as long again.
  const std::size_t room = letter_count_ + 2 * text.size() + sizeof(Character::lower) + PaddedView::min_readable;
  if (letters_.size() < room) letters_.resize(room + token_window);
  char* const letters = letters_.data();
  std::size_t end = letter_count_;
  Role previous = Role::separator;  // It is `joiner` only for one that follows a letter.
  Character joiner;
  const auto write = [&](const Character& character) {
    std::memcpy(letters + end, character.lower.data(), sizeof character.lower);
    end += character.lower_bytes;
  };
  const auto add_edge = [&] { word_edges_.push_back(static_cast<std::uint32_t>(end)); };
  while (!text.empty()) {
    const Decoded decoded = decode_utf8(text);
    const Character character = character_of(decoded.code);
    if (character.may_normalise && !normalised) return false;
    text.remove_prefix(decoded.bytes);
    if (character.role == Role::letter) {
      if (previous == Role::separator) add_edge();
      if (previous == Role::joiner) write(joiner);
      write(character);
      previous = Role::letter;
    } else if (character.role == Role::joiner && previous == Role::letter) {
      joiner = character;
      previous = Role::joiner;
    } else if (std::exchange(previous, Role::separator) != Role::separator) {
      add_edge();
    }
  }
  if (previous != Role::separator) add_edge();
  letter_count_ = end;
  return true;
}

}  // namespace octad::apps
