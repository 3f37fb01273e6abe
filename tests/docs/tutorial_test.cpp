// Runs the snippets of docs/tutorial.md, and compares what they print with the text beneath them. The build cuts the
// page's fenced blocks into numbered files.
#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <octad/octad.hpp>
#include <sstream>
#include <vector>

#include "support/folder.hpp"

namespace tutorial {
namespace {

#include "tutorial_cpp_1.inc"
#include "tutorial_cpp_7.inc"

/// Takes what is printed while it lives.
class Capture {
 public:
  Capture() = default;
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;
  ~Capture() { std::cout.rdbuf(original_); }

  [[nodiscard]] std::string text() const { return printed_.str(); }

 private:
  std::ostringstream printed_;
  std::streambuf* original_ = std::cout.rdbuf(printed_.rdbuf());
};

std::string printed_for(const std::filesystem::path& path) {
  const Capture capture;
  // clang-format off
#include "tutorial_cpp_2.inc"
#include "tutorial_cpp_3.inc"
#include "tutorial_cpp_4.inc"
#include "tutorial_cpp_5.inc"
#include "tutorial_cpp_6.inc"
#include "tutorial_cpp_8.inc"
#include "tutorial_cpp_9.inc"
  // clang-format on
  return capture.text();
}

TEST_CASE("the tutorial's snippets print what it says") {
  // The first text is the log, and the others are the outputs.
  const std::vector<std::string> texts{
#include "tutorial_texts.inc"
  };
  const octad::test::Folder folder;
  std::string expected;
  for (const std::string& text : std::span(texts).subspan(1)) expected += text;
  CHECK(printed_for(folder.write("access.log", texts.front())) == expected);
}

}  // namespace
}  // namespace tutorial
