#include "formats/csv/number.hpp"

#include <doctest/doctest.h>

#include <random>

#include "formats/csv/decimal_scan.hpp"
#include "formats/csv/row.hpp"
#include "support/instruction_sets.hpp"
#include "support/setups.hpp"

namespace octad::test {
namespace {

using apps::Commas;

std::optional<double> as_double(std::string_view cell, Commas commas) {
  std::string_view currency;
  return apps::read_double(cell, commas, currency);
}

std::optional<apps::Number> as_number(std::string_view cell, Commas commas) {
  std::string_view currency;
  return apps::read_number(cell, commas, currency);
}

TEST_CASE("numbers are read however they are spelled") {
  const auto check = [](Commas commas, std::string_view cell, double expected) {
    CAPTURE(cell);
    CHECK(as_double(cell, commas) == expected);
    CHECK(as_number(cell, commas).value_or(apps::Number{}).roughly() == expected);
  };
  for (const std::string_view cell :
       {"1234.5", " +1234.50\t", "1.2345e3", "12345E-1", "1 234.5", "1'234.5", "001234.5"})
    check(Commas::unsettled, cell, 1234.5);
  for (const std::string_view cell : {"-.5", "\u22120.5", "-5e-1", "(0.50)", "-$0.5", "$-0.5", "($0.5)", "-0.5 €"})
    check(Commas::unsettled, cell, -0.5);
  for (const std::string_view cell : {"1234,5", "1.234,5", "1\u202F234,5", "1,2345e3"})
    check(Commas::decimal, cell, 1234.5);
  for (const std::string_view cell : {"1,234,567", "12,34,567", "1234567."}) check(Commas::thousands, cell, 1234567);
  check(Commas::unsettled, "1.234", 1.234);
  check(Commas::decimal, "1.234", 1234);
  check(Commas::unsettled, "18446744073709551615", 0x1p64);
  check(Commas::unsettled, "4.9e-324", 4.9e-324);
}

TEST_CASE("what is missing is left out, and what is no number is refused") {
  for (const std::string_view cell : {"", " ", "NA", "n/a", " Null", "NaN", "#N/A", "\\N"}) {
    CHECK_FALSE(as_number(cell, Commas::unsettled).has_value());
    CHECK_FALSE(as_double(cell, Commas::unsettled).has_value());
  }
  for (const std::string_view cell :
       {".", "-", "1.2.3", "1e", "inf", "0x10", "5%", "1 2", "1,23", "--1", "1e999", "1./", "$", "$1€", "(-1)", "(1"}) {
    CAPTURE(cell);
    CHECK_THROWS_AS(as_number(cell, Commas::thousands), apps::BadRow);
    CHECK_THROWS_AS(as_double(cell, Commas::thousands), apps::BadRow);
  }
}

TEST_CASE("only a cell that can be read one way settles what commas mean") {
  for (const std::string_view cell : {"1,5", "1.234,5", "0,123", "1234,567", "1.234.567"})
    CHECK(apps::commas_shown_by(cell) == Commas::decimal);
  for (const std::string_view cell : {"1,234.5", "1,234,567"}) CHECK(apps::commas_shown_by(cell) == Commas::thousands);
  for (const std::string_view cell : {"1,234", "1.234", "1.5", "7", "a,b"})
    CHECK(apps::commas_shown_by(cell) == Commas::unsettled);
}

std::string random_cell(std::mt19937_64& random, std::size_t longest) {
  constexpr std::string_view others = "..,,-/: e\xAE";
  std::string cell(random() % (longest + 1), ' ');
  for (char& byte : cell) byte = static_cast<char>('0' + random() % 10);
  for (std::size_t changes = cell.empty() ? 0 : random() % 3; changes != 0; --changes)
    cell[random() % cell.size()] = others[random() % others.size()];
  if (!cell.empty() && random() % 4 == 0) cell.front() = '-';
  return cell;
}

void check_decimal(std::string_view cell, char point, std::int64_t units, apps::Remaining remaining) {
  CAPTURE(cell);
  const bool negative = cell.starts_with('-');
  std::string digits(cell.substr(negative ? 1 : 0));
  const std::size_t whole = std::min(digits.find(point), digits.size());
  digits.erase(whole, 1);
  if (digits.empty() || digits.size() > 18 || digits.find_first_not_of("0123456789") != std::string::npos) {
    REQUIRE(remaining == apps::Remaining::everything);
    return;
  }
  const std::size_t places = digits.size() - whole;
  const bool fits = whole <= 9 && places <= 9;
  REQUIRE(remaining == (fits ? apps::Remaining::nothing : static_cast<apps::Remaining>(places)));
  REQUIRE(units == std::stoll(digits) * (negative ? -1 : 1) * (fits ? apps::powers_of_ten.at(9 - places) : 1));
}

TEST_CASE("vector code reads every plain decimal of up to 18 digits, and leaves the other cells") {
  std::mt19937_64 random(first_seed());
  for_each_instruction_set([&] {
    for (int batch = 0; batch < 200; ++batch) {
      const std::size_t longest = 1 + random() % 27;
      const char point = batch % 2 == 0 ? '.' : ',';
      const std::string padding(apps::cell_padding, "-7."[batch % 3]);
      std::vector<std::string> cells(1 + random() % apps::RowBatch::most);
      std::string text = padding;
      std::vector<std::array<std::uint32_t, 2>> ends(cells.size());
      std::vector<const std::uint32_t*> rows;
      for (std::string& cell : cells) {
        cell = random_cell(random, longest);
        ends[rows.size()] = {static_cast<std::uint32_t>(text.size() - 1),
                             static_cast<std::uint32_t>(text.size() + cell.size())};
        rows.push_back(ends[rows.size()].data());
        text.append(cell).append(padding);
      }
      const apps::ColumnView view{text.data(), rows.data(), rows.size(), 0, -1, false};
      apps::NumberColumn numbers;
      apps::RemainingColumn remaining;
      const bool finished = apps::scan_decimals(view, point, numbers, remaining);
      for (std::size_t row = 0; row < cells.size(); ++row)
        check_decimal(cells[row], point, numbers.units.at(row), remaining.at(row));
      const auto done = std::ranges::count(std::span(remaining).first(cells.size()), apps::Remaining::nothing);
      CHECK(finished == (done == std::ssize(cells)));
    }
  });
}

}  // namespace
}  // namespace octad::test
