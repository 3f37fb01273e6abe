#include <doctest/doctest.h>
#include <fmt/format.h>

#include <map>
#include <random>
#include <set>

#include "support/refusals.hpp"
#include "support/setups.hpp"

namespace octad::test {
namespace {

using namespace std::string_literals;

/// Runs groupby on a table, and returns the rows of its output that follow the header.
std::string grouped(const std::string& table, const std::string& options) {
  const Shell shell;
  shell.write("table", table);
  const std::string output = shell.output_of("octad groupby table " + options);
  return output.substr(output.find('\n') + 1);
}

std::string aggregated(const std::string& cells, const std::string& aggregates) {
  std::string table = "k;x\na;";
  for (const char byte : cells) table += byte == ' ' ? "\na;"s : std::string(1, byte);
  const std::string row = grouped(table, "-k k -a " + aggregates);
  return row.substr(2, row.size() - 3);
}

TEST_CASE("groupby agrees with a serial computation, whatever the settings") {
  std::mt19937_64 random(first_seed());
  std::map<std::pair<std::string, std::string>, std::multiset<std::int64_t>> groups;
  std::string table = "a,x,b,note\r\n";
  for (int row = 0; row < 20'000; ++row) {
    const std::pair key(std::array{""s, "a"s, "a\0"s, "a\1b"s, "ab"s}.at(random() % 5), std::to_string(random() % 700));
    const auto quarters = static_cast<std::int64_t>(random() % 41) - 20;
    groups[key].insert(quarters);
    table += fmt::format("{},{},{},{}\r\n", key.first, static_cast<double>(quarters) / 4, key.second,
                         row % 7 == 0 ? "\"\na,1,2,\"\"\"" : "5\" disk");
  }
  std::string expected;
  for (const auto& [key, values] : groups) {
    const std::vector<double> sorted(values.begin(), values.end());
    const double sum = std::reduce(sorted.begin(), sorted.end()) / 4;
    expected += fmt::format("{},{},{},{},{},{},{},{},{}\n", key.first, key.second, sorted.size(), sum,
                            sum / static_cast<double>(sorted.size()), sorted.front() / 4, sorted.back() / 4,
                            (sorted[(sorted.size() - 1) / 2] + sorted[sorted.size() / 2]) / 8,
                            std::set(values.begin(), values.end()).size());
  }
  for (const std::string setting :
       {"--workers 1", "--workers 5 --grouping sort", "--grouping hash --partitions 9 --local-store 64K"}) {
    CHECK((grouped(table, "-k a,b -a count,sum:x,mean:x,min:x,max:x,median:x,distinct:x " + setting) == expected));
  }
}

TEST_CASE("keys that hardly repeat keep their missing, extreme and finely divided numbers") {
  constexpr std::array cells{"", "-9223372036.854775808", "0.0000000001", "7", "-0.25", "123456.5", "1000000000"};
  constexpr std::size_t keys = 150'001;
  std::string table = "k,x,y\n";
  std::string expected;
  for (std::size_t row = 0; row < 2 * keys; ++row) {
    const std::size_t key = row * 7'919 % keys;
    table +=
        fmt::format("{:06},{},{}\n", key, row < keys ? cells.at(key % 100 < 7 ? key % 100 : 3) : "", row / keys + key);
  }
  std::array<std::string, cells.size()> printed;
  for (std::size_t cell = 0; cell < cells.size(); ++cell) printed.at(cell) = aggregated(cells.at(cell), "min:x");
  for (std::size_t key = 0; key < keys; ++key)
    expected += fmt::format("{:06},2,{},{}\n", key, printed.at(key % 100 < 7 ? key % 100 : 3), 2 * key + 1);
  CHECK((grouped(table, "-k k -a count,min:x,sum:y --memory 64M") == expected));
}

TEST_CASE("aggregates are exact until they are printed") {
  CHECK(aggregated("-1.25 -2.5", "mean:x") == "-1.875");
  CHECK(aggregated("0.0001 0", "mean:x") == "5e-05");
  CHECK(aggregated("1.5 -1.5", "mean:x") == "0");
  CHECK(aggregated("0.1 0.2", "sum:x,mean:x,median:x") == "0.3,0.15,0.15");
  CHECK(aggregated("18446744073709551615 18446744073709551615 -9223372036854775808", "sum:x,min:x,max:x") ==
        "27670116110564327422,-9223372036854775808,18446744073709551615");
  CHECK(aggregated("123456789012.345678 -123456789012 0.000000002", "sum:x") == "0.345678002");
  CHECK(aggregated("1e300 1 -1e300 1e-300", "sum:x,min:x,max:x,median:x") == "1,-1e+300,1e+300,0.5");
  CHECK(aggregated("1e16 1e16", "sum:x") == "2e+16");
  CHECK(aggregated("1000000000000001 1000000000000002 1000000000000003", "stddev:x") == "1");
  CHECK(aggregated("9223372036854775807 9223372036854775808 9223372036854775809", "stddev:x") == "1");
  CHECK(aggregated("-3e200 0 3e200", "stddev:x") == "3e+200");
  CHECK(aggregated("-9223372036854775808 -9223372036854775808", "stddev:x") == "0");
  CHECK(aggregated("NA 7", "count,stddev:x,median:x,distinct:x") == "2,,7,2");
  CHECK(aggregated("", "count,sum:x,mean:x,min:x,median:x,distinct:x") == "1,,,,,0");
}

TEST_CASE("a decimal is printed as the shortest text of its double") {
  std::mt19937_64 random(first_seed());
  std::string table = "k,x\n";
  std::string expected;
  for (int key = 10'000; key < 15'000; ++key) {
    const auto digits = static_cast<std::int64_t>(random() % 2'000'000'000) - 1'000'000'000;
    const std::string cell = fmt::format("{}e-{}", digits >> random() % 30, random() % 10);
    table += fmt::format("{},{}\n", key, cell);
    expected += fmt::format("{},{}\n", key, std::stod(cell));
  }
  CHECK((grouped(table, "-k k -a max:x") == expected));
}

TEST_CASE("groupby takes any number of columns") {
  CHECK(grouped("k,a,b,c,d,e\nx,1,2,3,4,5\nx,1,2,3,4.5,\n", "-k k -a sum:a,sum:b,sum:c,sum:d,max:e") ==
        "x,2,4,6,8.5,5\n");
  CHECK(grouped("\"a,b\",x\n\"c,\"\"d\",1\n", R"(-k 'a\,b' -a count)") == "\"c,\"\"d\",1\n");
}

TEST_CASE("each column has its own missing values and scales") {
  const std::string table = "k,a,b,c,d\nx,1,,1e-20,4\nx,NA,2,3e-20,\nx,3,4000000000000,,8\ny,,,,\n";
  CHECK(grouped(table, "-k k -a count,mean:a,mean:b,min:c,stddev:d") ==
        "x,3,2,2000000000001,1e-20,2.8284271247461903\ny,1,,,,\n");
  CHECK(grouped(table, "-k k -a count,median:a,median:b,max:c,median:d") == "x,3,2,2000000000001,3e-20,6\ny,1,,,,\n");
}

TEST_CASE("without keys, the whole table is one group") {
  CHECK(grouped("k,x\na,1\nb,2\na,6\n", "-a count,sum:x,median:x,distinct:k") == "3,9,2,2\n");
  CHECK(grouped("k,x\n", "-a count,sum:x,distinct:k") == "0,,0\n");
}

TEST_CASE("the median of a group that is larger than memory is exact") {
  constexpr std::size_t rows = 3'000'017;  // A prime, so that each of the numbers below comes once.
  std::string table = "k,x\n";
  for (std::size_t row = 0; row < rows; ++row) table += fmt::format("a,{}\n", row * 1'234'577 % rows);
  table += "a,1e300\nb,1\n";
  for (const std::string setting : {"--memory 32M --workers 3", "--local-store 64K --grouping sort"})
    CHECK(grouped(table, "-k k -a count,median:x " + setting) == "a,3000018,1500008.5\nb,1,1\n");
}

}  // namespace
}  // namespace octad::test
