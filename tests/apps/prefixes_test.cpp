// Sorts skip long common prefixes. These tests check that no difference inside such a prefix is missed.
#include <doctest/doctest.h>

#include <algorithm>
#include <octad/octad.hpp>
#include <random>

#include "support/shell.hpp"

namespace octad::test {
namespace {

/// Returns lines that share `prefix` bytes, apart from a few that end or differ inside the prefix. Some lines repeat.
std::vector<std::string> lines_with_prefix(std::size_t prefix, std::size_t one_stray_in) {
  std::mt19937_64 random(prefix);
  std::vector<std::string> lines(20'000, std::string(prefix, 'm'));
  for (std::string& line : lines) {
    line += std::to_string(random() % 9'000);
    if (random() % 2 == 0) line += std::string(100, 'x') + std::to_string(random() % 2);
    if (random() % one_stray_in != 0) continue;
    const std::size_t place = random() % prefix;
    random() % 3 == 0 ? line.resize(place) : void(line[place] = random() % 2 == 0 ? 'a' : 'z');
  }
  return lines;
}

TEST_CASE("a range of strings with a long common prefix sorts as std::sort sorts it") {
  Runtime runtime({.workers = 3});
  for (const std::size_t prefix : {55U, 56U, 217U, 224U, 500U}) {
    for (const std::size_t one_stray_in : {3U, 500U, 1'000'000U}) {
      CAPTURE(prefix);
      CAPTURE(one_stray_in);
      std::vector ascending = lines_with_prefix(prefix, one_stray_in);
      std::vector descending = ascending;
      std::vector expected = ascending;
      std::ranges::sort(expected);
      octad::sort(runtime, ascending);
      octad::sort(runtime, descending, std::greater{});
      CHECK((ascending == expected));
      CHECK(std::equal(descending.rbegin(), descending.rend(), expected.begin()));
    }
  }
}

TEST_CASE("lines with a long common prefix sort as the system's sort sorts them") {
  const Shell shell;
  std::string text;
  std::size_t number = 0;
  for (const std::string& line : lines_with_prefix(300, 500)) text += line + ' ' + std::to_string(++number % 7) + '\n';
  shell.write("text", text);
  for (const std::string options : {"", "-u", "-s -k1,1", "-s -r -k1,1"}) {
    CAPTURE(options);
    const std::string expected = shell.output_of("sort text " + options);
    CHECK((shell.output_of("octad sort text --workers 3 " + options) == expected));
    CHECK((shell.output_of("octad sort text --partitions 50 --grouping hash " + options) == expected));
  }
}

}  // namespace
}  // namespace octad::test
