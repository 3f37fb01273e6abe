// Checks that the programs print on a device what they print on the CPU.
#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <random>
#include <span>

#include "support/shell.hpp"

namespace octad::test {

/// $OCTAD_TEST_SCALE multiplies the commands' inputs, so that they fill a real device.
inline std::size_t input_scale() {
  const char* const scale = secure_getenv("OCTAD_TEST_SCALE");
  return scale != nullptr ? std::stoull(scale) : 1;
}

inline std::string mixed_text(std::size_t pieces, std::uint64_t seed) {
  constexpr std::array parts{"The",
                             "the",
                             "x1",
                             "'",
                             "''",
                             "\xE2\x80\x99",
                             " ",
                             " ",
                             " ",
                             "\n",
                             "\r\n",
                             "-",
                             "=",
                             "\xC3\x89",
                             "e\xCC\x81",
                             "\xCC\xB8",
                             "\xE2\x80\x94",
                             "\xE9",
                             "\xE6\x97\xA5",
                             "antidisestablishment"};
  std::mt19937_64 random(seed);
  std::string text;
  for (std::size_t piece = 0; piece < pieces; ++piece) {
    const bool plain = piece / 1000 % 2 == 0;
    const std::string_view part = parts.at(random() % parts.size());
    if (!plain || std::ranges::all_of(part, [](unsigned char byte) { return byte < 128; })) text += part;
  }
  return text + std::string(3000, 'W');
}

inline void check_text_commands(const std::string& backend) {
  const Shell shell;
  const std::string text = mixed_text(30'000 * input_scale(), 1);
  shell.write("text", text.substr(0, text.size() / 8 * 8));
  for (const std::string command : {"wordcount", "count", "sort --binary u64"}) {
    const std::string expected = shell.output_of("octad " + command + " --backend cpu text text");
    for (const std::string& way : {backend + " --grouping hash", backend + " --grouping sort",
                                   backend + " --local-store 64K", std::string("all")}) {
      CAPTURE(command);
      CAPTURE(way);
      // NOLINTNEXTLINE(performance-inefficient-string-concatenation)
      CHECK((shell.output_of("cat text | octad " + command + " text - --backend " + way) == expected));
    }
  }
}

inline constexpr std::array portable_apps{"match -n pppp log log", "match -civ -e P -e 3 log",
                                          "histogram image",       "similarity --top 99 table",
                                          "matmul table square",   "kmeans -k 5 --no-header long"};

/// Compares each command's output on `backend` with its output on the CPU. The commands may read the files `table`,
/// `long`, `square`, `log` and `image`.
inline void check_apps(const std::string& backend, std::span<const char* const> commands) {
  const Shell shell;
  std::string table;
  std::string log;
  for (int row = 0; row < 150; ++row) {
    for (int cell = 0; cell < 7; ++cell)
      table += std::to_string((row * 31 + cell) * (row + 7 * cell) % 1009 + 1) + (cell < 6 ? ".25," : "\n");
    log += std::to_string(row % 7) + " - - [now] \"GET /" + std::string(static_cast<std::size_t>(row % 30), 'p') +
           " HTTP/1.1\" 200 1\r\n";
  }
  shell.write("table", table);
  const std::size_t copies = 10 * input_scale() - 9;
  const auto repeated = [copies](const std::string& text) {
    std::string all;
    for (std::size_t copy = 0; copy < copies; ++copy) all += text;
    return all;
  };
  shell.write("long", repeated(table));
  shell.write("log", repeated(log) + "no request");
  shell.write("image", "P6 30 " + std::to_string(30 * copies) + " 255\n" + repeated(table));
  for (const std::string command : commands) {
    CAPTURE(command);
    const std::string start = "head -7 table >square; octad " + command;
    // NOLINTNEXTLINE(performance-inefficient-string-concatenation)
    CHECK((shell.output_of(start + " --backend " + backend) == shell.output_of(start + " --backend cpu")));
  }
}

inline void check_microbench(const std::string& backend) {
  const std::string rows =
      Shell().output_of("octad-microbench compare --input-size 64K --repeat 1 --format json --backend " + backend);
  CHECK(rows.find(R"("backend":")" + backend) != std::string::npos);
  CHECK(rows.find(R"("verified":false)") == std::string::npos);
}

}  // namespace octad::test
