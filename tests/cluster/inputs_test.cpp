#include <doctest/doctest.h>

#include "cluster/setups.hpp"
#include "support/folder.hpp"

namespace octad::test {
namespace {

/// Makes random lines, of which some are longer than a rank's share.
std::string text_for(Setup& setup) {
  std::string text;
  for (std::size_t lines = setup.input_size(5000); lines != 0; --lines) {
    text += setup.below(2000) == 0 ? std::string(3000, 'x') : string_for(setup.below(500));
    text += setup.below(20) == 0 ? "\"\n" : "\n";
  }
  return setup.below(2) == 0 ? text + "last" : text;
}

/// A splitter for which a line end inside quotes does not count, so that a record's start cannot be told from the bytes
/// around it.
std::size_t whole_quoted(std::string_view bytes) {
  std::size_t whole = 0;
  bool quoted = false;
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    quoted ^= bytes[at] == '"';
    if (bytes[at] == '\n' && !quoted) whole = at + 1;
  }
  return whole;
}

void check_as_alone(Cluster& cluster, Setup& setup, const auto& job, const auto& input) {
  setup.options.sorted = setup.options.stable = true;
  CHECK((gathered(cluster, run(cluster, job, share_of(input), setup.options)) ==
         pairs_of(run(setup.runtime, job, input, setup.options))));
}

TEST_CASE("shared lines are each mapped once, in the order of the inputs") {
  for_each_cluster_setup([](Cluster& cluster, Setup& setup) {
    const Folder folder;
    const std::string text = text_for(setup);
    const auto by_size = map_only<std::size_t, std::string_view>(
        [](std::string_view line, auto& emit) { emit(line.size(), line.substr(0, 200)); });
    check_as_alone(cluster, setup, by_size,
                   concat(file_lines(folder.write("a", text_for(setup))), text_lines(text),
                          file_lines(folder.write("b", text_for(setup)))));
  });
}

TEST_CASE("chunks of shared files start with records, and know their places") {
  for_each_cluster_setup([](Cluster& cluster, Setup& setup) {
    const Folder folder;
    std::vector<std::filesystem::path> files;
    const bool many = setup.below(6) == 0;
    for (std::size_t count = many ? 40 : 1 + setup.below(3); count != 0; --count)
      files.push_back(folder.write(std::to_string(count), many ? "a\n\"b\nc\"\n" : text_for(setup)));
    const auto open = [&](std::size_t index) {
      Reader reader(files[index]);
      std::array<char, 1> header{};
      reader.read(header);
      return Source{std::move(reader), whole_quoted};
    };
    using Place = std::array<std::uint64_t, 3>;
    const auto record_ends = map_only<int, Place>([](const Chunk& chunk, auto& emit) {
      Place place{chunk.source, chunk.offset, chunk.line};
      bool quoted = false;
      for (const char byte : chunk.bytes) {
        quoted ^= byte == '"';
        ++place[1];
        if (byte == '\n' && (++place[2], !quoted)) emit(static_cast<int>(place[2] % 7), place);
      }
    });
    check_as_alone(cluster, setup, record_ends, chunks(files.size(), open));
  });
}

TEST_CASE("records of a fixed size, blocks and indices are shared too") {
  for_each_cluster_setup([](Cluster& cluster, Setup& setup) {
    const Folder folder;
    const std::string text = text_for(setup);
    const auto file = folder.write("records", text);
    const auto records = chunks(1, [&](std::size_t /*only*/) {
      return Source{Reader(file), [](std::string_view bytes) { return bytes.size() / 11 * 11; }};
    });
    const auto each_record = map_only<std::string_view, std::uint64_t>([](const Chunk& chunk, auto& emit) {
      for (std::size_t at = 0; at < chunk.bytes.size(); at += 11) emit(chunk.bytes.substr(at, 11), chunk.offset + at);
    });
    check_as_alone(cluster, setup, each_record, records);
    const auto each_block = map_only<char, std::size_t>([](auto block, auto& emit) { emit(block[0], block.size()); });
    check_as_alone(cluster, setup, each_block, blocks(text, 7));
    const auto each_index = map_only<bool, std::size_t>([](std::size_t index, auto& emit) { emit(true, index); });
    check_as_alone(cluster, setup, each_index, indices(setup.input_size(3000)));
  });
}

TEST_CASE("a file that grows is read as far as it went when the first rank opened it") {
  Cluster cluster = cluster_of(MPI_COMM_WORLD);
  const Folder folder;
  const auto file = folder.write("log", std::string(8000 + 100 * cluster.rank(), '\n'));
  const auto each_line = map_only<int, int>([](std::string_view /*line*/, auto& emit) { emit(0, 0); });
  CHECK(run(cluster, each_line, share_of(file_lines(file))).stats().pairs == 8000);
}

TEST_CASE("cutting a file shows the splitter each byte a few times at most") {
  Cluster cluster = cluster_of(MPI_COMM_WORLD);
  shrink(cluster.runtime());
  const Folder folder;
  constexpr std::size_t size = 4 << 20;
  const auto file = folder.write("one line", std::string(size, 'x'));
  const auto times_shown = [&](const Splitter& splitter) {
    std::atomic<std::size_t> shown = 0;
    const auto open = [&](std::size_t /*only*/) {
      return Source{Reader(file), [&](std::string_view bytes) { return shown += bytes.size(), splitter(bytes); }};
    };
    run(cluster, map_only<int, int>([](const Chunk& /*chunk*/, auto& /*emit*/) {}), share_of(chunks(1, open)));
    return static_cast<double>(shown) / size;
  };
  CHECK(times_shown(whole_lines) < 20);
  CHECK(times_shown([](std::string_view bytes) { return bytes.size() / 11 * 11; }) < 2.2 / cluster.ranks() + 0.1);
}

TEST_CASE("a source that cannot be cut is opened by one rank only") {
  Cluster cluster = cluster_of(MPI_COMM_WORLD);
  std::vector<std::size_t> opened;
  const auto open = [&](std::size_t index) {
    opened.push_back(index);
    return Source{Reader("one line", [left = std::string_view("a\n")](std::span<char> buffer) mutable {
      return std::exchange(left, {}).copy(buffer.data(), buffer.size());
    })};
  };
  const auto job = map_only<std::size_t, bool>([](const Chunk& chunk, auto& emit) { emit(chunk.source, true); });
  CHECK(run(cluster, job, share_of(chunks(7, open))).stats().pairs == 7);
  for (const std::size_t index : opened) CHECK(index % cluster.ranks() == cluster.rank());
}

}  // namespace
}  // namespace octad::test
