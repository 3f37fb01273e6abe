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

TEST_CASE("a table is read however it was saved") {
  for (const std::string table : {
           "city,sales\nZürich,1.5\nOslo,2\nZürich,1000.25",
           "\xEF\xBB\xBF\"City\";\" SALES\"\r\nZürich;1,5\r\nOslo; 2 \r\nZürich;1.000,25\r\n",
           "sep=|\nReport, 2024|\n\ncity|sales|\nZ\xFCrich|1.5|\n | |\nOslo|2|\nZ\xFCrich|1,000.25|\n",
           "\tsales\tcity\r0\t1.5\tZürich\r1\t2\tOslo\r2\t1 000.25\tZürich\r",
       }) {
    CHECK(grouped(table, "-k city -a sum:sales") == "Oslo,2\nZürich,1001.75\n");
  }
  CHECK(grouped("x\n1,5\n1,5\n", "-k x -a sum:x") == "\"1,5\",3\n");
  CHECK(grouped("a;1,5\na;2\n", "--no-header -k 1 -a sum:2") == "a,3.5\n");
  CHECK(grouped("Region\nRegion,x\r\r\nN,1\nN,2\n", "-k region -a count") == "N,2\n");
  CHECK(grouped("k,x\r\r\na,1\r\r\n", "-k k -a sum:x") == "a,1\n");
  CHECK(grouped("", "-k k -a count").empty());
}

TEST_CASE("each file has its own header, separator and commas") {
  const Shell shell;
  shell.write("a", "k,x\na,1.5");
  shell.write("b", "X;K\n2,5;a\n");
  CHECK(shell.output_of("octad groupby -k k -a sum:x a /dev/null b") == "k,sum(x)\na,4\n");
}

TEST_CASE("points that may separate thousands, beside decimal commas, get a warning") {
  const Shell shell;
  shell.write("table", "code;price;units\n1.100;1,5;1.200\n");
  const Shell::Outcome outcome = shell.run("octad groupby -k code -a sum:units table");
  CHECK(outcome.out == "code,sum(units)\n1.100,1.2\n");
  CHECK(outcome.errors.starts_with("octad: warning: table: the points in column 'units'"));
  CHECK(shell.run("octad groupby -k code -a sum:price table").errors.empty());
}

TEST_CASE("groupby names the first bad row, and why") {
  const Shell shell;
  std::string rows;
  for (int row = 0; row < 50'000; ++row) rows += "\"a\n\",1\n";
  shell.write("late", "k,x\n" + rows + "b,one\n" + rows + "c\n");
  shell.write("other", "y,z\n");
  const auto on = [](const std::string& table) { return "printf '" + table + "' | octad groupby -k k -a sum:x"; };
  check_refusals(shell, {
                            {"octad groupby -k k -a sum:x --workers 4 late other",
                             "late: line 100002: column 'x': 'one' is not a number"},
                            {"octad groupby -k k -a sum:x other late",
                             "other: line 1: no column is named 'k'; the columns are 'y', 'z'"},
                            {on(R"(k,x\na\n)"), "line 2: the row has 1 cell"},
                            {on(R"(k,x,\na,1,5\n)"), "line 2: the row has 3 cells"},
                            {on(R"(k,x\na,1\n"b,2\nc,3\n)"), "line 3: a quote is not closed"},
                            {on(R"(k;x\na;1,234\n)"), "--decimal , or --thousands ,"},
                            {on(R"(k;x\na;1,5\na;1.5\n)"), "line 3"},
                            {on(R"(k,x,x\n)"), "several columns are named 'x'"},
                            {on(R"(a,b\nk,x\n)"), "the columns are 'a', 'b'"},
                            {"octad groupby -k k -a total:x", "expected one of count"},
                            {"octad groupby -k k", "needs -k COL and -a AGG"},
                        });
}

}  // namespace
}  // namespace octad::test
