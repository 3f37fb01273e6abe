// What the commands promise about memory, about output that arrives in time, and about the files that they replace.
#include <doctest/doctest.h>

#include <nlohmann/json.hpp>
#include <random>

#include "support/shell.hpp"

namespace octad::test {
namespace {

TEST_CASE("a report replaces neither an input, nor the output, nor another report") {
  const Shell shell;
  shell.write("data", "b\na\n");
  shell.run("ln -s data link");
  for (const std::string command : {"octad sort data --trace link", "octad sort --stats-json data <data",
                                    "octad match -f data --trace data", "octad sort data -o new --stats-json ./new",
                                    "octad sort data --trace new --stats-json new", "octad sort --trace data >>data"}) {
    CAPTURE(command);
    CHECK(shell.refusal_of(command).c_str() == doctest::Contains("would replace"));
    CHECK(shell.output_of("cat data; ls") == "b\na\ndata\nlink\n");
  }
  CHECK(shell.run("octad sort data -o data --trace /dev/null --stats-json /dev/null").status == 0);
}

TEST_CASE("a compiled reduction overflows and underflows only where the loop does") {
  const Shell shell;
  const auto result_of = [&](const std::string& script) {
    shell.write("script", script + "\nprintf('%.4e', s)");
    return shell.output_of("octad script --compile always script");
  };
  CHECK(result_of("s = 1e-300; parfor i = 1:400\ns = s * 10;\nend") == "1.0000e+100");
  CHECK(result_of("s = 1e300; parfor i = 1:400\ns = s / 10;\nend") == "1.0000e-100");
  CHECK(result_of("s = 1; parfor i = 1:400\ns = s * 10;\nend") == "Inf");
  CHECK(result_of(
            "s = 0; a = ones(1, 999); parfor i = 1:999\na(i) += 1;\ns = s + (-1)^i * 1e308;\nend\ns = s / sum(a);") ==
        "-5.0050e+304");
}

TEST_CASE("what cannot spill is refused by name before it passes the bound") {
  const Shell shell;
  shell.write("window.zst", std::string("\x28\xB5\x2F\xFD\0\x88\x11\0\0a\n", 11));  // Its window is 128 MiB.
  shell.write("zeros", "a\n" + std::string(3'000'000, '\0'));
  shell.write("latin", "a\n" + std::string(3'900'000, '\xE9'));
  shell.write("commas", "k" + std::string(1'000'000, ',') + "\n");
  shell.run("head -c 40000000 /dev/zero | gzip -1 >large.gz");
  CHECK(shell.output_of("octad count window.zst --memory 256M") == "a\t1\n");
  for (const auto& [command, subject] : {std::pair{"count window.zst", "window.zst: its zstd window"},
                                         {"sort -k1,1 zeros", "zeros: line 2"},
                                         {"count latin", "latin: line"},
                                         {"groupby -k 1 -a count large.gz", "large.gz: its first row"},
                                         {"groupby -k 1 -a count commas", "commas: its first row"},
                                         {"count --local-store 16M zeros", "local store"},
                                         {"index large.gz", "large.gz"},
                                         {"script large.gz", "large.gz"},
                                         {"match -f large.gz zeros", "large.gz"}}) {
    const std::string message = shell.refusal_of(std::string("octad ") + command + " --memory 32M");
    CHECK(message.c_str() == doctest::Contains(subject));
    CHECK(message.c_str() == doctest::Contains("--memory"));
  }
}

TEST_CASE("match finds what grep does with more patterns than have rows") {
  const Shell shell;
  std::mt19937_64 random(1);
  const auto text_of = [&](std::size_t length) {
    std::string text(length, 'a');
    for (char& letter : text) letter = "abAB"[random() % 4];
    return text;
  };
  std::string patterns = "0123456789cdefghijklmnopqrstuvwxyz!#$%&()*+,-./:;<=>?@[]^_{|}~\n";
  for (int i = 0; i < 8'000; ++i) patterns += text_of(10 + random() % 30) + "\n";
  std::string lines;
  for (int i = 0; i < 3'000; ++i) lines += text_of(random() % 2 == 0 ? 12 : 600) + "\n";
  shell.write("patterns", patterns);
  shell.write("lines", lines);
  for (const std::string options : {"-n", "-ci"}) {
    CHECK((shell.output_of("octad match --memory 32M -f patterns lines " + options) ==
           shell.output_of("grep -F -f patterns lines " + options)));
  }
}

TEST_CASE("match prints a pipe's lines as they arrive, and numbers them across batches") {
  const Shell shell;
  shell.write("file", "no\nyes 0\n");
  CHECK(
      shell.output_of("mkfifo seen; (printf 'fine\\nyes 1\\nye'; timeout 60 cat seen >&2; printf 's 2\\nno\\nyes 3') | "
                      "octad match -n yes file - --stats-json stats | "
                      "(read a; read b; echo \"$a $b\"; timeout 60 sh -c 'echo >seen' && cat)") ==
      "file:2:yes 0 (standard input):2:yes 1\n(standard input):3:yes 2\n(standard input):5:yes 3\n");
  CHECK(nlohmann::json::parse(shell.read("stats"))["pairs"] == 4);
  CHECK(shell.output_of("yes | timeout 60 octad match y | head -2") == "y\ny\n");
}

TEST_CASE("histogram counts an image in batches, and similarity spills its pairs, with the same results") {
  const Shell shell;
  std::string image = "P5 2000 2000 255\n";
  for (std::size_t pixel = 0; pixel < 4'000'000; ++pixel) image += static_cast<char>(pixel % 251);
  shell.write("image", image);
  std::string rows;
  for (int row = 0; row < 1'700; ++row) rows += std::to_string(row % 7 - 3) + "," + std::to_string(row % 13) + "\n";
  shell.write("rows", rows);
  for (const std::string command : {"octad histogram image", "octad similarity --top 1000000 rows"}) {
    CAPTURE(command);
    CHECK(shell.output_of(command + " --memory 32M --stats-json stats | cksum") ==
          shell.output_of(command + " | cksum"));
  }
  CHECK(nlohmann::json::parse(shell.read("stats"))["jobs"].back()["spilled_bytes"] > 0);
}

}  // namespace
}  // namespace octad::test
