// These tests cover compression and encodings, which every command gets from apps/io/filters.
#include <doctest/doctest.h>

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
