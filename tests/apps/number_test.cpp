#include "formats/csv/number.hpp"

#include <doctest/doctest.h>

#include <random>

#include "formats/csv/row.hpp"
#include "formats/csv/short_numbers.hpp"
#include "support/instruction_sets.hpp"
#include "support/setups.hpp"

namespace octad::test {
namespace {

using apps::Commas;

TEST_CASE("numbers are read however they are spelled") {
  const auto check = [](Commas commas, std::string_view cell, double expected) {
    CAPTURE(cell);
    CHECK(apps::read_double(cell, commas) == expected);
    CHECK(apps::read_number(cell, commas).value_or(apps::Number{}).roughly() == expected);
  };
  for (const std::string_view cell :
       {"1234.5", " +1234.50\t", "1.2345e3", "12345E-1", "1 234.5", "1'234.5", "001234.5"})
    check(Commas::unsettled, cell, 1234.5);
  for (const std::string_view cell : {"-.5", "\u22120.5", "-5e-1"}) check(Commas::unsettled, cell, -0.5);
  for (const std::string_view cell : {"1234,5", "1.234,5", "1\u202F234,5", "1,2345e3"})
    check(Commas::decimal, cell, 1234.5);
  for (const std::string_view cell : {"1,234,567", "12,34,567", "1234567."}) check(Commas::thousands, cell, 1234567);
  check(Commas::unsettled, "1.234", 1.234);
  check(Commas::decimal, "1.234", 1234);
  check(Commas::unsettled, "18446744073709551615", 0x1p64);
  check(Commas::unsettled, "4.9e-324", 4.9e-324);
}

TEST_CASE("what is missing is left out, and what is no number is refused") {
  for (const std::string_view cell : {"", " ", "NA", "n/a", " Null", "NaN"}) {
    CHECK_FALSE(apps::read_number(cell, Commas::unsettled).has_value());
    CHECK_FALSE(apps::read_double(cell, Commas::unsettled).has_value());
  }
  for (const std::string_view cell :
       {".", "-", "1.2.3", "1e", "inf", "0x10", "5%", "1 2", "1,23", "--1", "1e999", "1./"}) {
    CAPTURE(cell);
    CHECK_THROWS_AS(apps::read_number(cell, Commas::thousands), apps::BadRow);
    CHECK_THROWS_AS(apps::read_double(cell, Commas::thousands), apps::BadRow);
  }
}

TEST_CASE("only a cell that can be read one way settles what commas mean") {
  for (const std::string_view cell : {"1,5", "1.234,5", "0,123", "1234,567", "1.234.567"})
    CHECK(apps::commas_shown_by(cell) == Commas::decimal);
  for (const std::string_view cell : {"1,234.5", "1,234,567"}) CHECK(apps::commas_shown_by(cell) == Commas::thousands);
  for (const std::string_view cell : {"1,234", "1.234", "1.5", "7", "a,b"})
    CHECK(apps::commas_shown_by(cell) == Commas::unsettled);
}

TEST_CASE("vector code reads a short decimal as read_number does, and leaves it the other cells") {
  constexpr std::string_view alphabet = "0123456789012345678901234567899..,-/: e\xAE";
  std::mt19937_64 random(first_seed());
  std::string table;
  for (int row = 0; row < 20'000; ++row) {
    for (std::size_t size = random() % 11; size != 0; --size) table += alphabet[random() % alphabet.size()];
    table += row % 3 == 0 ? ";\n" : "\r\n";
  }
  for_each_instruction_set([&] {
    std::size_t taken = 0;
    apps::RowScanner scanner(table, ';');
    for (apps::RowBatch rows = scanner.next(); rows.size != 0; rows = scanner.next()) {
      const auto commas = static_cast<Commas>(random() % 3);
      apps::ShortNumbers numbers;
      apps::read_short_numbers(rows, 0, commas, numbers);
      for (std::size_t row = 0; row < rows.size; ++row) {
        if (numbers.at(row) == apps::not_short) continue;
        ++taken;
        const std::string_view cell = rows[row].as_written(0);
        CAPTURE(cell);
        const apps::Number expected = apps::read_number(cell, commas).value_or(apps::Number{.scale = 0});
        REQUIRE(expected.scale == apps::Number::usual_scale);
        REQUIRE(expected.units == numbers.at(row));
      }
    }
    CHECK(taken > 5'000);
  });
}

}  // namespace
}  // namespace octad::test
