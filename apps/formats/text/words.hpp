// A word is a run of letters, marks and numbers in the text's NFC form, and one apostrophe or zero-width joiner or
// non-joiner may stand between two of them. Soft hyphens are dropped, and words are reported in lower case.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <octad/padded_view.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/text/vector_scan.hpp"

namespace octad::apps {

/// A `Splitter` that cuts no word, whatever the encoding of the bytes turns out to be.
std::size_t whole_words(std::string_view bytes);

/// Finds the words of valid UTF-8, a window at a time. Vector code finds them in ASCII; only the tokens that hold
/// other characters are decoded.
class WordScanner {
 public:
  struct Batch {
    const char* letters = nullptr;         ///< The words' bytes, with the padding that a `PaddedView` needs.
    std::span<const std::uint32_t> edges;  ///< The start and the end of each word.
  };

  explicit WordScanner(std::string_view text) : rest_(text) {}

  [[nodiscard]] bool done() const { return rest_.empty(); }
  Batch next();

 private:
  Batch scan_window(std::string_view window);
  void add_token(std::string_view token);
  bool try_add_words(std::string_view text, bool normalised);
  [[nodiscard]] Batch decoded() const { return {letters_.data(), word_edges_}; }

  std::string_view rest_;
  std::array<char, token_window + PaddedView::min_readable> lowered_;
  std::array<std::uint32_t, token_window> token_edges_;
  std::string letters_;
  std::size_t letter_count_ = 0;
  std::vector<std::uint32_t> word_edges_;
};

[[gnu::always_inline]] inline void for_each_word(std::string_view text, auto visit) {
  for (WordScanner scanner(text); !scanner.done();) {
    const auto [letters, edges] = scanner.next();
    for (std::size_t i = 0; i < edges.size(); i += 2) visit(PaddedView({letters + edges[i], edges[i + 1] - edges[i]}));
  }
}

/// Rewrites valid UTF-8 so that its words can be found without knowledge of Unicode: they are normalised and in lower
/// case, only ASCII stands between them, and the lines are short.
std::string plain_text(std::string_view text);

}  // namespace octad::apps
