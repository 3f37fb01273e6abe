// These tests cover compression and encodings, which every command gets from apps/io/filters.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include "io/filters/compression.hpp"
#include "support/refusals.hpp"

namespace octad::test {
namespace {

TEST_CASE("compressed and encoded text counts as the plain text does") {
  const Shell shell;
  std::string text;
  for (int line = 0; line < 30'000; ++line) text += "Größe " + std::to_string(line * line % 977) + " €\n";
  shell.write("text", text);
  const std::string expected = shell.output_of("octad count text text");
  for (const std::string pipeline : {
           "(gzip <text; gzip <text; head -c 100 /dev/zero) | octad count",
           "(zstd -q <text; zstd -q <text) | octad count",
           "cat text text | iconv -f UTF-8 -t UTF-16 | gzip | octad count",
           "cat text text | octad count --encoding UTF-8",
           "cat text text | iconv -f UTF-8 -t UTF-32 | octad count",
           "cat text text | iconv -f UTF-8 -t UTF-16BE | octad count --encoding UTF-16BE",
           "cat text text | iconv -f UTF-8 -t ISO-8859-15 | tr '\\n' '\\r' | octad count --encoding latin-9",
       }) {
    CAPTURE(pipeline);
    CHECK((shell.output_of(pipeline) == expected));
  }
  CHECK(shell.output_of("printf 'b\\na\\n' | gzip | octad sort") == "a\nb\n");
  CHECK(shell.output_of("printf '\\340' | octad count --encoding CP1255") == "א\t1\n");
}

/// Gives a gzip member bgzip's extra field, and a name and a comment if `is_named`.
std::string as_bgzip(const std::string& member, bool is_named = false) {
  using namespace std::string_literals;
  const std::string texts = is_named ? "name\0comment\0"s : "";
  const std::size_t last = member.size() + 8 + texts.size() - 1;
  return "\x1F\x8B\x08"s + (is_named ? '\x1C' : '\x04') + member.substr(4, 6) + "\6\0BC\2\0"s +
         static_cast<char>(last % 256) + static_cast<char>(last / 256) + texts + member.substr(10);
}

TEST_CASE("a gzip header may be cut anywhere between two reads") {
  const std::string member = as_bgzip(Shell().output_of("echo text | gzip -n"), true);
  for (std::size_t step = 1; step < member.size(); ++step) {
    Reader reader("cut", [step, file = member + member](std::span<char> buffer) mutable {
      const std::size_t bytes = file.copy(buffer.data(), std::min(step, buffer.size()));
      file.erase(0, bytes);
      return bytes;
    });
    CHECK(apps::unpacked(std::move(reader)).reader.peek(99) == "text\ntext\n");
  }
}

TEST_CASE("the frames of zstd and bgzip files unpack side by side as they do in series") {
  const Shell shell;
  shell.run(
      "seq 400000 >text; split -b 50000 -a 3 text part; gzip -kn part???; zstd -q part???; head -c 60000000 /dev/zero "
      "| tr '\\0' '\\n' | zstd -q >long");
  std::string bgzip;
  std::istringstream names(shell.output_of("ls part*.gz"));
  for (std::string name; names >> name;) bgzip += as_bgzip(shell.read(name));
  shell.write("frames.gz", bgzip);
  shell.run(
      "cat part*.zst >frames.zst; cat frames.zst long frames.zst >long.zst; cat frames.gz part*.gz frames.gz "
      ">mixed.gz");
  for (const std::string file : {"frames.gz", "frames.zst", "long.zst", "mixed.gz"}) {
    const std::string expected = shell.output_of("cat " + file + " | octad match -n 77");
    for (const std::string options : {" --workers 2 ", " --workers 9 ", " --workers 3 --memory 64M "}) {
      CAPTURE(file + options);
      CHECK((shell.output_of(fmt::format("octad match -n 77{}{}", options, file)) == expected));
    }
  }
  bgzip[bgzip.size() / 2] ^= 1;
  shell.write("damaged.gz", bgzip);
  check_refusals(shell, {{"octad count --workers 4 damaged.gz", "damaged.gz: the gzip data is damaged"},
                         {"head -c -9 frames.gz >cut.gz; octad count --workers 4 cut.gz", "cut short"},
                         {"head -c -9 frames.zst >cut.zst; octad count --workers 4 cut.zst", "cut short"}});
}

TEST_CASE("of many files, the first that is damaged is named") {
  check_refusals(Shell(), {{"seq 300000 | gzip | head -c -4 >a.gz; seq 9 | gzip | head -c -4 >b.gz; "
                            "octad count --workers 8 a.gz b.gz b.gz b.gz",
                            "a.gz: the gzip data is cut short"}});
}

TEST_CASE("damaged and unknown input is refused by name") {
  check_refusals(
      Shell(),
      {
          {"seq 9999 | gzip | head -c -4 >cut.gz; octad count cut.gz", "cut.gz: the gzip data is cut short"},
          {"seq 9999 | zstd -q | head -c -1 >cut.zst; octad sort cut.zst", "cut.zst: the zstd data is cut short"},
          {"(echo a | gzip; echo more) | octad count", "other bytes follow the end of the gzip data"},
          {R"(printf '\004\042\115\030' | octad count)", "lz4 data"},
          {R"(printf 'a\n\351\n' | octad count --encoding utf-8)", "line 2: this is not valid"},
          {R"(printf '\377\376a\0\n\0\0\334b\0' | octad count)", "line 2: this is not valid UTF-16LE"},
          {R"(printf '\377\376a\0b' | octad count)", "ends inside a character"},
          {"echo some words | iconv -t UTF-16LE | octad wordcount", "--encoding UTF-16LE"},
          {R"(printf 'PK\3\4' | octad groupby -k a -a count)", "save it as CSV"},
          {"octad count --encoding klingon", "iconv -l"},
      });
}

}  // namespace
}  // namespace octad::test
