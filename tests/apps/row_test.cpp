#include "formats/csv/row.hpp"

#include <doctest/doctest.h>

#include <random>

#include "support/csv_model.hpp"
#include "support/instruction_sets.hpp"
#include "support/setups.hpp"

namespace octad::test {
namespace {

TEST_CASE("vector code cuts any mix of quotes, escapes, comments and separators as a plain reader does") {
  constexpr std::array alphabets{"a,\n\"",
                                 "aaaaaaaaaaaaaaaaaaaab,,,\n\"",
                                 ",",
                                 "a,,,,,,,,,,,,,\"\"",
                                 "a,\n\"'\\# \t\r",
                                 "aaaaaaaaaaaa,,   \n\"\\\\#",
                                 "          \",\n"};
  std::mt19937_64 random(first_seed());
  for_each_instruction_set([&] {
    for (int trial = 0; trial < 2'000; ++trial) {
      const std::string_view alphabet = alphabets.at(random() % alphabets.size());
      std::string text(random() % (trial % 40 == 0 ? 20'000 : 300), ' ');
      for (char& byte : text) byte = alphabet[random() % alphabet.size()];
      const std::size_t choice = trial % 3 == 0 ? 0 : random() % 32;
      const apps::Syntax syntax = chosen_syntax(choice, trial % 7 == 0 ? ' ' : ',');
      CAPTURE(choice);
      CAPTURE(text);

      Table rows;
      append_rows(rows, text, syntax);
      const CsvModel expected(text, syntax);
      REQUIRE((rows == expected.rows));
      REQUIRE(apps::whole_rows(text, syntax) == expected.whole);
    }
  });
}

}  // namespace
}  // namespace octad::test
