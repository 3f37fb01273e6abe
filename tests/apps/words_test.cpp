#include "formats/text/words.hpp"

#include <random>

#include "support/instruction_sets.hpp"

namespace octad::test {
namespace {

std::string words_of(std::string_view text) {
  std::string words;
  apps::for_each_word(text, [&](std::string_view word) { words.append(word).push_back('|'); });
  return words;
}

// Each sample is a text and its words.
const std::vector<std::pair<std::string, std::string>> samples{
    {"The QUICK fox, 42nd_street", "the|quick|fox|42nd|street|"},
    {"don't 'tis rock'n'roll dogs' a''b", "don't|tis|rock'n'roll|dogs|a|b|"},
    {"l’été ’x’", "l'été|x|"},
    {"ПРИВЕТ, Мир—ΣΟΦΌΣ", "привет|мир|σοφόσ|"},
    {"Cafe\u0301 CAF\u00C9", "caf\u00E9|caf\u00E9|"},
    {"\u1112\u1161\u11AB 日本語。テスト", "\uD55C|日本語|テスト|"},
    {"a=\u0338b 😀c\u00A0d", "a|b|c|d|"},
    {"a\u200Cb \u200Dc\u200D d\u200C\u200Ce", "a\u200Cb|c|d|e|"},
    {"Sil\u00ADbe \u00AD e\u00AD\u0301", "silbe|\u00E9|"},
    {"\u0130 \u212A \u023A", "i|k|\u2C65|"},
};

TEST_CASE("words follow Unicode's categories, NFC and simple lower case") {
  for (const auto& sample : samples) CHECK(words_of(sample.first) == sample.second);
}

TEST_CASE("every instruction set finds the same words, wherever the windows fall") {
  std::mt19937_64 random(1);
  for (const std::size_t kinds : {std::size_t{2}, samples.size()}) {  // The first two samples are ASCII.
    std::string text;
    std::string expected;
    while (text.size() < 100'000) {
      const auto& sample = samples[random() % kinds];
      text += sample.first + std::string(1 + random() % 3, ' ');
      expected += sample.second;
    }
    for_each_instruction_set([&] { CHECK((words_of(text) == expected)); });
  }
}

TEST_CASE("no word is cut short") {
  CHECK((words_of("a " + std::string(50'000, 'X') + " b") == "a|" + std::string(50'000, 'x') + "|b|"));
}

TEST_CASE("whole_words cuts a text only where that changes no word") {
  for (const auto& sample : samples) {
    const std::string_view text = sample.first;
    for (std::size_t seen = 0; seen <= text.size(); ++seen) {
      const std::size_t cut = apps::whole_words(text.substr(0, seen));
      CHECK(words_of(text.substr(0, cut)) + words_of(text.substr(cut)) == sample.second);
    }
  }
}

}  // namespace
}  // namespace octad::test
