#include <mutex>
#include <numeric>
#include <thread>

#include "input/newlines.hpp"
#include "support/folder.hpp"
#include "support/instruction_sets.hpp"
#include "support/model.hpp"
#include "support/pipe.hpp"

namespace octad::test {
namespace {

using Lines = std::vector<std::string>;

Lines lines_through(Runtime& runtime, auto input) {
  static const auto job = map_only<int, std::string_view>([](std::string_view line, auto& emit) { emit(0, line); });
  Lines lines;
  for (const auto& pair : run(runtime, job, std::move(input), {.sorted = true, .stable = true})) {
    lines.emplace_back(pair.value);
  }
  return lines;
}

struct Text {
  explicit Text(Setup& setup) : lines(setup.input_size(2'000)) {
    for (std::string& line : lines) {
      if (setup.below(5) != 0)
        line = std::to_string(bytes.size()) + std::string(setup.skewed(setup.below(50) == 0 ? 9'000 : 60), '.');
      bytes += line;
      if (&line != &lines.back() || line.empty() || setup.below(2) == 0) bytes += setup.below(4) == 0 ? "\r\n" : "\n";
    }
  }

  Lines lines;
  std::string bytes;
};

TEST_CASE("a text, a file and a pipe give the same lines, in order") {
  const Folder folder;
  for_each_runtime([&](Setup& setup) {
    const Text text(setup);
    CHECK((lines_through(setup.runtime, text_lines(text.bytes)) == text.lines));
    CHECK((lines_through(setup.runtime, file_lines(folder.write("text", text.bytes))) == text.lines));

    Pipe pipe;
    const auto input = file_lines(pipe.path());
    const std::jthread writer([&] {
      for (std::string_view rest = text.bytes; !rest.empty();) {
        const std::string_view piece = rest.substr(0, 1 + setup.skewed(5'000));
        pipe.write(piece);
        rest.remove_prefix(piece.size());
      }
      pipe.close();
    });
    CHECK((lines_through(setup.runtime, input) == text.lines));
  });
}

TEST_CASE("a file under /proc is read, though it claims to be empty") {
  Runtime runtime;
  CHECK(lines_through(runtime, file_lines("/proc/self/status")).at(0).starts_with("Name:"));
}

TEST_CASE("a missing file or a folder is an error that names it") {
  Runtime runtime;
  CHECK_THROWS_WITH_AS(lines_through(runtime, file_lines("/no/such")), "/no/such: No such file or directory", Error);
  CHECK_THROWS_WITH_AS(lines_through(runtime, file_lines("/")), "/: Is a directory", Error);
}

TEST_CASE("chunks hold whole records of the user's own, and know where they are") {
  for_each_runtime([](Setup& setup) {
    const std::array texts{Text(setup).bytes, std::string(), Text(setup).bytes};
    const auto open = [&](std::size_t index) {
      const auto read = [rest = std::string_view(texts.at(index))](std::span<char> buffer) mutable {
        const std::size_t bytes = rest.copy(buffer.data(), std::min<std::size_t>(buffer.size(), 777));
        rest.remove_prefix(bytes);
        return bytes;
      };
      return Source{Reader("text", read), [](std::string_view bytes) { return bytes.size() / 10 * 10; }};
    };
    using Place = std::pair<std::size_t, std::uint64_t>;
    const auto job = map_only<Place, std::pair<std::uint64_t, std::string_view>>([](const Chunk& chunk, auto& emit) {
      emit({chunk.source, chunk.offset}, {chunk.line, chunk.bytes});
    });

    std::array<std::string, 3> joined;
    for (const auto& [place, chunk] : run(setup.runtime, job, chunks(texts.size(), open), {.sorted = true})) {
      std::string& before = joined.at(place.first);
      REQUIRE(place.second == before.size());
      REQUIRE(place.second % 10 == 0);
      REQUIRE(chunk.first == 1 + std::ranges::count(before, '\n'));
      before += chunk.second;
    }
    CHECK((joined == texts));
  });
}

struct SumOfAll {
  using Key = int;
  using Value = std::uint64_t;

  static void map(std::size_t index, auto& emit) { emit(0, index); }
  static void map(std::span<const int> block, auto& emit) { emit(1, block.size() * block.size()); }
  static void map(const Pair<Key, Value>& pair, auto& emit) { emit(2, pair.value); }
  static Value combine(Value a, Value b) { return a + b; }
};

TEST_CASE("indices, blocks and a result can be joined in one input") {
  for_each_runtime([](Setup& setup) {
    const auto earlier = run(setup.runtime, SumOfAll{}, indices(5));
    const auto input = concat(indices(10'000), blocks(std::vector<int>(1'003), 10), earlier);
    const auto pairs = pairs_of(run(setup.runtime, SumOfAll{}, input, {.sorted = true}));
    CHECK((pairs == decltype(pairs){{0, 49'995'000}, {1, 100 * 100 + 9}, {2, 10}}));
  });
}

TEST_CASE("every instruction set finds the same line ends") {
  Runtime runtime;
  Setup setup{runtime, {}, std::mt19937_64(1)};
  for (int round = 0; round < 10; ++round) {
    Text text(setup);
    text.bytes.insert(0, 5'000, '\n');
    text.lines.insert(text.lines.begin(), 5'000, "");
    for_each_instruction_set([&] {
      Lines found;
      for_each_line(text.bytes, [&](std::string_view line) { found.emplace_back(line); });
      CHECK((found == text.lines));
      CHECK(detail::count_newlines(text.bytes) == std::ranges::count(text.bytes, '\n'));
    });
  }
}

}  // namespace
}  // namespace octad::test
