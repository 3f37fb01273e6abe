// These tests run the `octad` program as a user does.
#include <doctest/doctest.h>

#include <array>
#include <nlohmann/json.hpp>
#include <random>

#include "support/refusals.hpp"

namespace octad::test {
namespace {

using doctest::Contains;

std::string random_table(std::size_t rows) {
  constexpr std::array cells{"",   "0",   "-0", "7",     "007",   "-12.5", "1.50",     "1.5",
                             ".5", "1e3", " 3", "apple", "Apple", "a b",   "\xC3\xA9", "99999999999999999999"};
  std::mt19937_64 random(rows);
  std::string text;
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t left = random() % 5; left != 0; --left)
      text.append(cells.at(random() % cells.size())).append(left > 1 ? "," : "");
    text += '\n';
  }
  return text;
}

TEST_CASE("wordcount ranks by count, then by bytes") {
  const Shell shell;
  shell.write("a", "b A b, c");
  shell.write("b", "c\nB é");
  CHECK(shell.output_of("octad wordcount a - <b") == "b\t3\nc\t2\na\t1\né\t1\n");
  CHECK(shell.output_of("octad wordcount --top 1 a b") == "b\t3\n");
  CHECK(shell.output_of("octad wordcount").empty());
}

TEST_CASE("count reads a text however it was saved") {
  const Shell shell;
  for (const std::string text : {"é\nb\né\n", "é\r\nb\r\né", "é\rb\ré\r", "\xEF\xBB\xBFé\nb\né\n", "\xE9\nb\né\n"}) {
    shell.write("text", text);
    CHECK(shell.output_of("octad count text") == "é\t2\nb\t1\n");
    CHECK(shell.output_of("cat text | octad count") == "é\t2\nb\t1\n");
  }
  CHECK(shell.run("printf 'a\\n\\351\\n\\351' | octad count").errors ==
        "octad: warning: standard input: line 2: bytes that are not valid UTF-8 were read as Windows-1252\n");
}

TEST_CASE("sort agrees with the system's sort") {
  const Shell shell;
  shell.write("table", random_table(5'000));
  for (const std::string options :
       {"", "-r", "-u", "-n", "-nru", "-k2", "-t, -k2,2", "-t, -k2,2nr -k1,1", "-s -t, -k3,3n", "-u -r -t, -k2,3"}) {
    CAPTURE(options);
    CHECK((shell.output_of("octad sort " + options + " table") == shell.output_of("sort " + options + " table")));
  }
}

TEST_CASE("sort agrees with the system's sort on blanks, case, characters, sizes and versions") {
  constexpr std::array pieces{" ",  " ", "\t", ",", ",", "-", ".", ".", "0", "1",   "9",   "10",  "007", "e3",
                              "e-", "K", "k",  "M", "a", "B", "b", "~", "_", ".gz", "inf", "0x1", "+",   "\xC3\xA9"};
  std::mt19937_64 random(1);
  std::string text;
  for (int line = 0; line < 20'000; ++line) {
    for (std::size_t left = random() % 7; left != 0; --left) text += pieces.at(random() % pieces.size());
    text += '\n';
  }
  const Shell shell;
  shell.write("text", text);
  for (const std::string options :
       {"-b", "-fu", "-g", "-gru", "-h", "-hfs", "-V", "-Vfr", "-Vu", "-k1.2,1.3", "-b -k2.2,2.3", "-k2.2b,3.1 -k1f",
        "-t, -k1.3,2.0h -k2V", "-s -t, -k2.9,1.4", "-fr -k2,2g -k1,1", "-u -t, -k2b,2b"}) {
    CAPTURE(options);
    CHECK((shell.output_of("octad sort " + options + " text") == shell.output_of("sort " + options + " text")));
  }
}

TEST_CASE("a new option takes no abbreviation from an older one") {
  const Shell shell;
  CHECK(shell.output_of("printf 'b\\na\\n' | octad sort --g hash") == "a\nb\n");
  CHECK(shell.output_of("printf 'k\\na\\n' | octad groupby --a count --m 32M --e UTF-8 --k k") == "k,count\na,1\n");
}

TEST_CASE("sort keeps every line, whether or not its first lines repeat") {
  const Shell shell;
  std::string distinct;
  std::string repeated;
  for (std::size_t line = 0; line < 30'000; ++line) {
    distinct += std::to_string(line * 7'919) + '\n';
    repeated += std::string(line % 30, 'x') + std::to_string(line % 700) + (line % 9 == 0 ? "\r\n\n" : "\n");
  }
  shell.write("distinct", distinct + "no line end");
  shell.write("repeated", repeated);
  for (const std::string arguments :
       {"distinct repeated", "repeated distinct", "- distinct <repeated", "/dev/null repeated"}) {
    CAPTURE(arguments);
    CHECK((shell.output_of("octad sort " + arguments) == shell.output_of("sort " + arguments)));
  }
}

TEST_CASE("sort --binary sorts integers, and refuses a cut-off one") {
  const Shell shell;
  const std::string two("\x02\0\0\0\0\0\0\0", 8);
  const std::string large("\0\0\0\0\0\0\0\x80", 8);
  shell.write("numbers", large + two);
  CHECK(shell.output_of("octad sort --binary u64 numbers") == two + large);
  CHECK(shell.run("head -c 15 numbers | octad sort --binary u64").status == 2);
}

TEST_CASE("output is the same however the job is run") {
  const Shell shell;
  shell.write("table", random_table(30'000));
  for (const std::string command : {"octad wordcount table ", "octad count table ", "octad sort -s -t, -k2,2 table "}) {
    const std::string expected = shell.output_of(command);
    for (const std::string options : {"--workers 1", "--workers 7 --grouping sort", "--grouping hash --partitions 3",
                                      "--local-store 64K", "--memory 32M"}) {
      CAPTURE(command + options);
      CHECK((shell.output_of(command + options) == expected));
    }
  }
}

TEST_CASE("a command spills beyond --memory, to --tmpdir, and prints the same") {
  const Shell shell;
  std::string table;
  for (std::size_t row = 0; row < 60'000; ++row) {
    table += std::to_string(row * 7'919 % 50'000) + std::string(400, 'x') + "," + std::to_string(row) + "\n";
  }
  shell.write("table", table);
  for (const std::string command : {"octad count table", "octad groupby --no-header -k 1 -a median:2 table"}) {
    CAPTURE(command);
    CHECK((shell.output_of(command + " --memory 32M --tmpdir . --stats-json stats") == shell.output_of(command)));
    CHECK(nlohmann::json::parse(shell.read("stats"))["spilled_bytes"] > 0);
    CHECK(shell.refusal_of(command + " --memory 32M --tmpdir nowhere").c_str() == doctest::Contains("nowhere"));
  }
}

TEST_CASE("-o replaces a file only with the whole output, and keeps its mode") {
  const Shell shell;
  shell.write("text", "b\na\n");
  CHECK(
      shell.output_of("chmod 640 text && ln -s text link && octad sort -o link text && stat -c %a text && cat text") ==
      "640\na\nb\n");
  CHECK(shell.run("octad sort --binary u64 -o text text").status == 2);
  CHECK(shell.read("text") == "a\nb\n");
}

TEST_CASE("statistics and a trace are JSON") {
  const Shell shell;
  shell.run("echo a b a | octad wordcount --workers 2 --stats-json stats --trace trace");
  const auto stats = nlohmann::json::parse(shell.read("stats"));
  CHECK(stats.at("pairs") == 3);
  CHECK(stats.at("groups") == 2);
  CHECK(nlohmann::json::parse(shell.read("trace")).at("traceEvents").size() > 3);
  CHECK(nlohmann::json::parse(shell.output_of("octad info --json --workers 3")).at("workers") == 3);
}

TEST_CASE("bad input gets exit status 2 and a message with the cause") {
  const Shell shell;
  check_refusals(shell, {
                            {"octad", "no command"},
                            {"octad frobnicate", "no such command"},
                            {"octad count missing", "missing: No such file"},
                            {"octad count .", "Is a directory"},
                            {"octad count --workers 0", "--workers '0'"},
                            {"octad count --workers", "needs a value"},
                            {"octad count --colour", "not an option"},
                            {"octad count --grouping tree", "auto, hash, sort"},
                            {"octad count --local-store 1K", "the least is 64K"},
                            {"octad count --memory 9X", "expected a size"},
                            {"octad sort --backend opencl", "opencl"},
                            {"octad sort -k0", "count from 1"},
                            {"octad sort -gn", "only one of g, h, n and V"},
                            {"echo a | octad count >/dev/full", "No space left"},
                            {"(echo; head -c 20000 /dev/zero) | octad count --local-store 64K", "line 2"},
                        });
}

TEST_CASE("the example counts each client's requests") {
  const Shell shell;
  shell.write("access.log", "10.0.0.2 GET /\n10.0.0.1 GET /a\n10.0.0.2 GET /b\n");
  CHECK(shell.output_of("example-requests <access.log") == "10.0.0.1 1\n10.0.0.2 2\n");
}

}  // namespace
}  // namespace octad::test
