#include <doctest/doctest.h>

#include <octad/octad.hpp>

#include "jobs/count.hpp"
#include "jobs/histogram.hpp"
#include "jobs/kmeans.hpp"
#include "jobs/match.hpp"
#include "jobs/product.hpp"
#include "jobs/sort_integers.hpp"
#include "jobs/wordcount.hpp"
#include "support/model.hpp"
#include "support/shell.hpp"
#include "synthetic/synthetic_job.hpp"

namespace octad::test {
namespace {

// These definitions give the macros and types of <octad/portable.hpp> a meaning in plain C.
constexpr std::string_view c_words = R"(
#include <stdbool.h>
typedef unsigned char uchar, Nothing;
typedef unsigned short ushort;
typedef unsigned uint;
typedef unsigned long ulong;
typedef struct { const uchar* data; ulong size; } Bytes;
Nothing nothing(void);
ulong size_of(Bytes);
uchar byte_at(Bytes, ulong);
Bytes slice(Bytes, ulong, ulong);
#define OCTAD_MAP(item) void emit(Key, Value); void map(const struct Parameters* this, item)
#define OCTAD_COMBINE(a, b) Value combine(const struct Parameters* this, a, b)
#define OCTAD_FUNCTION static
#define OCTAD_PARAMETERS(...) struct Parameters { __VA_ARGS__ };
#define OCTAD_ARRAY(Type) const Type*
#define OCTAD_SIDE_DATA(...)
#define OCTAD_PAIR(A, B) struct { A first; B second; }
struct Parameters;
)";

TEST_CASE("the text of each portable job is C") {
  const Shell shell;
  for (const std::string_view text :
       {apps::LineCount::text, apps::WordCount::text, apps::Integers::text, apps::Histogram::text, apps::Moves::text,
        apps::Match::text, apps::Product::text, microbench::SyntheticJob::text}) {
    shell.write("job.c", std::string(c_words).append(text) + '\n');
    CHECK_NOTHROW(static_cast<void>(shell.output_of("cc -std=c99 -pedantic-errors -fsyntax-only job.c")));
  }
}

OCTAD_PORTABLE_JOB(
    Tens, typedef uint Item; typedef uint Key; typedef uint Value;
    OCTAD_MAP(Item item) { emit(item / 10, item); } OCTAD_COMBINE(Value a, Value b) { return a + b; });

TEST_CASE("a job with an Item maps the items of chunks, and refuses a part of one") {
  const Folder folder;
  const auto sums = [&](std::string_view bytes) {
    Runtime runtime;
    const auto whole_items = [](std::string_view start) { return start.size() / 4 * 4; };
    return pairs_of(
        run(runtime, Tens{}, chunks({Reader(folder.write("items", bytes)), whole_items}), {.sorted = true}));
  };
  CHECK((sums({"\1\0\0\0\2\0\0\0\0\1\0\0", 12}) == std::vector<std::pair<unsigned, unsigned>>{{0, 3}, {25, 256}}));
  CHECK_THROWS_WITH_AS(sums("12345"), "the input is not a whole number of 4-byte items", Error);
}

}  // namespace
}  // namespace octad::test
