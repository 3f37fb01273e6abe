// These tests cover how tables are read, which `groupby` shares with the numeric commands.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include "support/refusals.hpp"

namespace octad::test {
namespace {

using doctest::Contains;

struct Case {
  std::string table;
  std::string options;
  std::string rows;  ///< Of the output, after its header.
  std::string warning{};
};

void check_cases(const std::vector<Case>& cases, const std::string& query = "-k k -a sum:x") {
  const Shell shell;
  for (const Case& tried : cases) {
    CAPTURE(tried.table.substr(0, 200));
    shell.write("table", tried.table);
    const Shell::Outcome outcome = shell.run("octad groupby table " + query + " " + tried.options);
    CHECK(outcome.status == 0);
    CHECK(outcome.out.substr(outcome.out.find('\n') + 1) == tried.rows);
    CHECK(outcome.errors.empty() == tried.warning.empty());
    CHECK(outcome.errors.c_str() == Contains(tried.warning.c_str()));
  }
}

std::string repeated(std::string_view text, std::size_t times) {
  std::string all;
  while (times-- != 0) all += text;
  return all;
}

TEST_CASE("a table is read however it was saved") {
  const std::string rows = "Oslo,2\nZürich,1001.75\n";
  check_cases({{"city,sales\nZürich,1.5\nOslo,2\nZürich,1000.25", "", rows},
               {"\xEF\xBB\xBF\"City\";\" SALES\"\r\nZürich;1,5\r\nOslo; 2 \r\nZürich;1.000,25\r\n", "", rows},
               {"sep=|\nReport, 2024|\n\ncity|sales|\nZ\xFCrich|1.5|\n | |\nOslo|2|\nZ\xFCrich|1,000.25|\n", "", rows,
                "Windows-1252"},
               {"\tsales\tcity\r0\t1.5\tZürich\r1\t2\tOslo\r2\t1 000.25\tZürich\r", "", rows},
               {"city,sales\n \"Zürich\" ,\"$1,001.75\"\n\"Oslo\",($1)\nOslo,\"$3\"\nOslo,\\N\n", "", rows}},
              "-k city -a sum:sales");
  check_cases({{"x\n1,5\n1,5\n", "-k x -a sum:x", "\"1,5\",3\n"},
               {"a;1,5\na;2\n", "--no-header -k 1 -a sum:2", "a,3.5\n"},
               {"Region\nRegion,x\r\r\nN,1\nN,2\n", "-k region -a count", "N,2\n"},
               {"k,x\r\r\na,1\r\r\n", "-k k -a sum:x", "a,1\n"},
               {"k,x,x\na,1,2\n", "-k k -a 'sum:#3'", "a,2\n"},
               {"", "-k k -a count", ""}},
              "");
}

TEST_CASE("titles, a separator's line and repeated headers are no data") {
  check_cases({{"Source,a bank,2024,,,\nk,x\na,1\n", "", "a,1\n"},
               {"sep=;\nk;x\na,b,c;1\n", "", "\"a,b,c\",1\n"},
               {"k,x\na,1\n\xEF\xBB\xBFk,x\na,2\n\"k\",\"x\"\nk,3\n", "", "a,3\nk,3\n"},
               {"k,x\n" + repeated("a,1\n", 100'000) + "k,x\na,1\n", "--local-store 64K", "a,100001\n"}});
}

TEST_CASE("options say what the bytes cannot") {
  check_cases({{"k\tx\n\"a\t1\nb\"\t2\n", "--quote none", "\"\"\"a\",1\n\"b\"\"\",2\n"},
               {"k,x\n'a,b',1\n", "--quote \"'\"", "\"a,b\",1\n"},
               {"k,x\n\"a\\\",\\\\\",1\nb\\,c,2\n", "--escape '\\'", "\"a\"\",\\\",1\n\"b,c\",2\n"},
               {"# k,x,\"\nk,x\n# it's \"\na#,1\n", "--comment '#'", "a#,1\n"},
               {"k,x\na,1\nTotal,1\n\nSource: \"a\nb\"\n", "--skip-last 3", "a,1\n"},
               {"k,x\n" + repeated("\"a\n\",1\n", 200'000) + "\"z\n\",1\n", "--skip-last 2", "\"a\n\",199999\n"},
               {"k,x,note\na,1\nb\n", "--short-rows", "a,1\nb,\n"},
               {"\"k\",\"x\"\n\"1\",\"a\",5\n", "--row-names", "a,5\n"},
               {"k,x\na,-999\na, .. \na,2\n", "--missing -999 --missing ..", "a,2\n"},
               {"  k \t x \n  a     1\n\"b c\"  22  \n", "--aligned", "a,1\nb c,22\n"}});
}

TEST_CASE("what may have been misread gets a warning with its line and the option that settles it") {
  check_cases({{"k;x\na;1\na;1.200\n", "", "a,2.2\n", "line 3: column 'x': the point in '1.200'"},
               {"k;x\na;1\na;1.200\n", "--thousands .", "a,1201\n"},
               {"k;x;y\n1.100;1,5;1.200\n", "", "1.100,1.5\n"},
               {"k,x\na,1\nTotal,1\n", "", "Total,1\na,1\n", "line 3: the last row looks like a total"},
               {"k,x,note\na,1,\na,1,2,\n", "", "a,2\n", "line 3: the row has 4 cells"},
               {"k,x,note\na,1,\"b\" c\n", "", "a,1\n", "line 2: text follows the closing quote"},
               {"note\tk\tx\n\"b\ta\t1\nc\"\ta\t2\n", "", "a,2\n", "line 2: a quoted cell spans lines"}});
  check_cases({{"a,b|c,1\na,d|e,2\n", "", "a,2\n", "give -d '|'"}}, "--no-header -k 1 -a count");
  check_cases({{"x,y\na,1,2\nb,3,4\n", "", "b,4\n", "give --row-names"}}, "-k '#1' -a 'sum:#3'");
}

TEST_CASE("each file has its own header, separator, commas and footer") {
  const Shell shell;
  shell.write("a", "k,x\na,1.5\na,1");
  shell.write("b", "X;K\n2,5;a\n1;a\n");
  CHECK(shell.output_of("octad groupby -k k -a sum:x a /dev/null b") == "k,sum(x)\na,6\n");
  CHECK(shell.output_of("octad groupby -k k -a sum:x --skip-last 1 a /dev/null b") == "k,sum(x)\na,4\n");
}

TEST_CASE("the numeric commands have the same options, and take a header of any width") {
  const Shell shell;
  shell.write("spaced", "# y = 2 x\n x   y\n 1   2\n 2   4\n 3   -\n 4   8\nend\n");
  CHECK(shell.output_of("octad linreg -x x -y y --aligned --comment '#' --missing - --skip-last 1 spaced").c_str() ==
        Contains("\"slope\":2"));
  std::string header = "name";
  for (int column = 0; column < 3'000; ++column) header += fmt::format(",a rather long name of column {}", column);
  shell.write("wide", header + repeated("\nx" + repeated(",1", 3'000), 2));
  CHECK(shell.output_of("octad kmeans -k 1 wide").c_str() == Contains("\"inertia\":0"));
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
                            {on(R"(k,x\n"a"b,1\n)"), "line 2: text follows the closing quote"},
                            {on(R"(k,x,y\na,1,"b\nc,2,"d\n)"), "give --quote none"},
                            {on(R"(k,x\na,$1\na,2€\n)"), "line 3: column 'x': it has both $ and €"},
                            {on(R"(k,x\na,..\n)"), "--missing"},
                            {on(R"(k x\na 1\n)"), "--aligned"},
                            {on(R"(k,x\n1,a,1\n)"), "--row-names"},
                            {on(R"(k,x\n)") + " -d , --quote ,", "cannot both separate"},
                            {"octad groupby -k k -a total:x", "expected one of count"},
                            {"octad groupby -k k", "needs -a AGG"},
                        });
}

}  // namespace
}  // namespace octad::test
