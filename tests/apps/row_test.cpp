#include "formats/csv/row.hpp"

#include <doctest/doctest.h>

#include <random>

#include "support/instruction_sets.hpp"
#include "support/setups.hpp"

namespace octad::test {
namespace {

using Table = std::vector<std::vector<std::string>>;

struct Parsed {
  Table rows;
  std::size_t whole = 0;
  bool unclosed = false;
};

// The reference parser, which reads one byte at a time.
Parsed parse_plainly(std::string_view text) {
  enum class Place { at_start, plain, quoted, after_quote } place = Place::at_start;
  Parsed parsed;
  std::vector<std::string> row{""};
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char byte = text[at];
    if (place == Place::quoted) {
      byte == '"' ? void(place = Place::after_quote) : row.back().push_back(byte);
    } else if (byte == '"' && place != Place::plain) {
      if (std::exchange(place, Place::quoted) == Place::after_quote) row.back() += '"';
    } else if (byte == ',') {
      row.emplace_back();
      place = Place::at_start;
    } else if (byte == '\n') {
      parsed.rows.push_back(std::exchange(row, {""}));
      parsed.whole = at + 1;
      place = Place::at_start;
    } else {
      row.back() += byte;
      place = Place::plain;
    }
  }
  if (parsed.whole != text.size()) parsed.rows.push_back(row);
  parsed.unclosed = place == Place::quoted;
  return parsed;
}

TEST_CASE("vector code cuts any mix of quotes and separators as a plain reader does") {
  std::mt19937_64 random(first_seed());
  for_each_instruction_set([&] {
    for (int trial = 0; trial < 300; ++trial) {
      const std::string_view alphabet =
          std::array{"a,\n\"", "aaaaaaaaaaaaaaaaaaaab,,,\n\"", ",", "a,,,,,,,,,,,,,\"\""}.at(random() % 4);
      std::string text(random() % (trial % 10 == 0 ? 20'000 : 300), ' ');
      for (char& byte : text) byte = alphabet[random() % alphabet.size()];

      Parsed parsed{.rows = {}, .whole = apps::whole_rows(text, ',')};
      std::string storage;
      apps::for_each_row(text, ',', [&](const apps::Row& row) {
        auto& cells = parsed.rows.emplace_back();
        for (std::size_t cell = 0; cell < row.size(); ++cell) cells.emplace_back(row.cell(cell, storage));
        parsed.unclosed = row.unclosed();
      });
      const Parsed expected = parse_plainly(text);
      REQUIRE((parsed.rows == expected.rows));
      REQUIRE(parsed.whole == expected.whole);
      REQUIRE(parsed.unclosed == expected.unclosed);
    }
  });
}

}  // namespace
}  // namespace octad::test
