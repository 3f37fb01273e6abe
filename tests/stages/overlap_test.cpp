// Sources that are read side by side, and reads that are held up.
#include <sys/resource.h>

#include <atomic>
#include <map>
#include <thread>

#include "support/folder.hpp"
#include "support/gate.hpp"
#include "support/model.hpp"
#include "support/pipe.hpp"

namespace octad::test {
namespace {

std::string numbered_lines(std::size_t first, std::size_t count) {
  std::string text;
  for (std::size_t line = first; line < first + count; ++line) text += std::to_string(line) + '\n';
  return text;
}

/// `on_read` is told whether the text has ended.
Reader reader_of_text(
    std::string text, std::function<void(bool)> on_read = [](bool) {}) {
  return {"text",
          [text = std::move(text), on_read = std::move(on_read), at = std::size_t{0}](std::span<char> buffer) mutable {
            on_read(at == text.size());
            const std::size_t bytes = text.copy(buffer.data(), buffer.size(), at);
            at += bytes;
            return bytes;
          }};
}

/// Joins all chunks in the order of the input, in a stable job.
std::string text_of_all(Runtime& runtime, auto input, RunOptions options = {}) {
  options.stable = options.sorted = true;
  const auto job = map_only<int, std::string_view>([](const Chunk& chunk, auto& emit) { emit(0, chunk.bytes); });
  std::string text;
  for (const auto& pair : run(runtime, job, std::move(input), options)) text += pair.value;
  return text;
}

/// Counts things that are going on, and notes the most at one time.
class Overlap {
 public:
  void begin() { detail::raise_to(most, ++now_); }
  void end() { --now_; }
  void take_a_moment() {
    begin();
    std::this_thread::yield();
    end();
  }

  std::atomic<int> most = 0;

 private:
  std::atomic<int> now_ = 0;
};

TEST_CASE("sources that overlap keep their order in a stable job") {
  const Folder folder;
  for_each_runtime([&](Setup& setup) {
    std::vector<std::string> texts(setup.below(40));
    std::string all;
    for (std::string& text : texts) all += text = numbered_lines(all.size(), setup.skewed(9'000));
    const auto open = [&](std::size_t index) {
      Reader reader =
          index % 2 == 0 ? Reader(folder.write(std::to_string(index), texts[index])) : reader_of_text(texts[index]);
      return Source{.reader = std::move(reader), .parallel_splitter = index % 3 == 0};
    };
    CHECK((text_of_all(setup.runtime, chunks(texts.size(), open, {.overlap = true})) == all));
  });
}

TEST_CASE("each worker opens and reads a source of its own, if they may overlap") {
  Runtime runtime({.workers = 4});
  Gate opening(4);
  Gate reading(4);
  const auto open = [&](std::size_t index) {
    opening.knock_and_wait();
    return Source{reader_of_text(numbered_lines(index, 1), [&](bool) { reading.knock_and_wait(); })};
  };
  CHECK(text_of_all(runtime, chunks(9, open, {.overlap = true})) == numbered_lines(0, 9));
}

TEST_CASE("without being asked, a job opens one source at a time, and calls one splitter at a time") {
  Runtime runtime({.workers = 16});
  Overlap sources;
  Overlap splitters;
  const auto open = [&](std::size_t index) {
    sources.begin();
    const auto split = [&](std::string_view bytes) { return splitters.take_a_moment(), whole_lines(bytes); };
    return Source{reader_of_text(numbered_lines(500 * index, 500), [&](bool ended) { ended ? sources.end() : void(); }),
                  split};
  };
  CHECK((text_of_all(runtime, chunks(60, open)) == numbered_lines(0, 30'000)));
  CHECK(sources.most == 1);
  CHECK(splitters.most == 1);
}

TEST_CASE("sources overlap only within the bounds on memory and descriptors") {
  Runtime runtime({.workers = 16});
  Overlap sources;
  Overlap readers;
  std::size_t held = 0;
  const auto open = [&](std::size_t index) {
    sources.begin();
    const auto on_read = [&](bool ended) { ended ? sources.end() : readers.take_a_moment(); };
    return Source{.reader = reader_of_text(numbered_lines(500 * index, 500), on_read), .memory = held};
  };
  const auto input = chunks(60, open, {.overlap = true});
  SUBCASE("memory") {
    held = std::size_t{100} << 20;
    CHECK((text_of_all(runtime, input, {.memory = 4 * held}) == numbered_lines(0, 30'000)));
    CHECK(readers.most == 1);
  }
  SUBCASE("descriptors") {
    rlimit before{};
    getrlimit(RLIMIT_NOFILE, &before);
    const rlimit few{48, before.rlim_max};
    setrlimit(RLIMIT_NOFILE, &few);
    const std::string text = text_of_all(runtime, input);
    setrlimit(RLIMIT_NOFILE, &before);
    CHECK((text == numbered_lines(0, 30'000)));
    CHECK(sources.most <= 3);
  }
}

TEST_CASE("of the sources that fail, the earliest gives the error, though it fails last") {
  Runtime runtime({.workers = 4});
  Gate later_failed;
  const auto open = [&](std::size_t index) {
    if (index == 2) {
      later_failed.knock();
      throw Error("the third");
    }
    return Source{reader_of_text("a\n", [&, index](bool ended) {
      later_failed.wait();
      if (index == 1 && ended) throw Error("the second");
    })};
  };
  CHECK_THROWS_WITH(text_of_all(runtime, chunks(9, open, {.overlap = true})), "the second");
}

TEST_CASE("pipes that one thread writes in turn may overlap") {
  Runtime runtime({.workers = 4});
  std::array<Pipe, 6> pipes;
  const std::jthread writer([&] {
    for (std::size_t index = 0; index < pipes.size(); ++index) {
      pipes.at(index).write(numbered_lines(20'000 * index, 20'000));
      pipes.at(index).close();
    }
  });
  const auto open = [&](std::size_t index) { return Source{Reader("pipe", pipes.at(index).descriptor())}; };
  CHECK((text_of_all(runtime, chunks(pipes.size(), open, {.overlap = true})) == numbered_lines(0, 120'000)));
}

// A parallel splitter runs as part of the read, which lets the test hold one up.
TEST_CASE("a read that is held up does not hold up the rest of the file") {
  const Folder folder;
  Runtime runtime({.workers = 2});
  shrink(runtime);
  constexpr unsigned lines = 100'000;
  Gate most_mapped(lines / 2);
  std::atomic<bool> held = false;
  const auto split = [&](std::string_view bytes) {
    const bool is_guess = std::ranges::count(bytes, '\n') > 1;
    if (is_guess && !held.exchange(true)) most_mapped.wait();
    return whole_lines(bytes);
  };
  const auto job = map_reduce<int, std::uint64_t>(
      [&](const Chunk& chunk, auto& emit) {
        CHECK(chunk.bytes.starts_with(std::to_string(chunk.line) + '\n'));
        for (auto line = std::ranges::count(chunk.bytes, '\n'); line != 0; --line) most_mapped.knock(), emit(0, 1);
      },
      std::plus<>{});
  const auto path = folder.write("lines", numbered_lines(1, lines));
  CHECK(run(runtime, job, chunks({Reader(path), split, true})).begin()->value == lines);
}

TEST_CASE("a parallel splitter's wrong guesses change nothing") {
  // A record is a pair of lines, so every other guess is wrong.
  const auto whole_pairs = [](std::string_view bytes) {
    const std::size_t end = whole_lines(bytes);
    return std::ranges::count(bytes, '\n') % 2 == 0 ? end : whole_lines(bytes.substr(0, end - 1));
  };
  const Folder folder;
  const auto path = folder.write("lines", numbered_lines(0, 40'000));
  const auto job = map_reduce<std::uint64_t, std::int64_t>(
      [](const Chunk& chunk, auto& emit) { emit(chunk.line % 2, std::ranges::count(chunk.bytes, '\n')); },
      std::plus<>{});
  for_each_runtime([&](Setup& setup) {
    const auto result = run(setup.runtime, job, chunks({Reader(path), whole_pairs, true}));
    CHECK((std::map<std::uint64_t, std::int64_t>(result.begin(), result.end()) ==
           std::map<std::uint64_t, std::int64_t>{{1, 40'000}}));
  });
}

}  // namespace
}  // namespace octad::test
