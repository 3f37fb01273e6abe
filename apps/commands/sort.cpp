#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <octad/octad.hpp>
#include <optional>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <variant>

#include "cli/data_options.hpp"
#include "commands/command.hpp"
#include "formats/text/memory_bound.hpp"
#include "formats/text/raw_lines.hpp"
#include "formats/text/sort_keys.hpp"
#include "io/parallel_printer.hpp"
#include "jobs/runner/devices.hpp"
#include "jobs/runner/findings.hpp"
#include "jobs/sort_integers.hpp"

namespace octad::apps {
namespace {

using Nothing = std::monostate;

constexpr std::size_t sample_bytes = std::size_t{128} << 10;

/// Whether over 1% of the distinct lines repeat, or over half of all lines are repeats. A few blank lines are not
/// enough.
bool lines_repeat(std::string_view sample) {
  std::unordered_map<std::string_view, std::size_t> counts;
  std::size_t lines = 0;
  std::size_t repeated = 0;
  for_each_raw_line(sample, [&](std::string_view line) {
    ++lines;
    if (++counts[line] == 2) ++repeated;
  });
  return 100 * repeated > counts.size() || lines > 2 * counts.size();
}

struct CountLines {
  using Key = std::string_view;
  using Value = std::uint64_t;

  static void map(const Chunk& chunk, auto& emit) {
    for_each_raw_line(chunk.bytes, [&](std::string_view line) { emit(line, 1); });
  }
  static Value combine(Value a, Value b) { return a + b; }
};

/// Prints a job's result while the job still runs, so that little of the result waits in memory or on disk.
template <class Job, class Input>
void run_and_print(Runner& runner, OutputFile& output, const Job& job, Input input, Order order, auto size,
                   auto format) {
  ParallelPrinter printer(output, runner.cluster().runtime(), runner.memory());
  const auto print = [&](const auto& piece) { printer.print_pairs(piece.begin(), piece.end(), size, format); };
  print(runner.run(job, std::move(input), order, print));
}

class Sort final : public Command {
 public:
  [[nodiscard]] Help help() const override {
    return {"sort", "sort lines as `LC_ALL=C sort` does, or binary integers",
            "octad sort -t, -k2,2nr -o ranked.csv scores.csv"};
  }

  [[nodiscard]] bool reads_text() const override { return false; }

  Options options() override {
    SortKey& line = order_.whole_line;
    const auto key_flag = [&line](std::string name, char letter, std::string help) {
      return Option{std::move(name), letter, "", std::move(help),
                    [&line, letter](std::string_view) { line.set_flag(letter); }};
    };
    const Options added{{"ignore-leading-blanks", 'b', "", "of a line or key",
                         [&line](std::string_view) { line.first.skips_blanks = line.last.skips_blanks = true; }},
                        key_flag("ignore-case", 'f', "of ASCII letters"),
                        key_flag("general-numeric-sort", 'g', "by a floating-point number, such as 1.5e3"),
                        key_flag("human-numeric-sort", 'h', "by a size, such as 12K or 3G"),
                        key_flag("version-sort", 'V', "by the numbers within the text, so that v9 comes before v10")};
    return Options{
               key_flag("reverse", 'r', "in descending order"),
               flag("unique", 'u', "only the first of the lines with equal keys", unique_),
               key_flag("numeric-sort", 'n', "by the number that a line or key starts with"),
               flag("stable", 's', "lines with equal keys keep their order", stable_),
               {"field-separator", 't', "SEP", "the byte between fields (default: blanks start a field)",
                [this](std::string_view text) { set_separator(text); }},
               {"key", 'k', "F[.C][,F[.C]]",
                "by these fields and characters, from 1, each with any of bfghnrV; may be repeated",
                [this](std::string_view text) { order_.keys.push_back(parse_sort_key(text)); }},
               {"binary", 0, "u64", "the input is little-endian 64-bit integers",
                [this](std::string_view text) {
                  binary_ = parse_choice(text, std::array<std::string_view, 1>{"u64"}) == 0;
                }},
           } +
           since_release(1, added);
  }

  void execute(const InputFiles& files, Runner& runner, OutputFile& output) override {
    order_.keeps_ties = stable_ || unique_;
    if (binary_) return sort_integers(files, runner, output);
    order_.is_plain() ? sort_whole_lines(files, runner, output) : sort_by_keys(files, runner, output);
  }

 private:
  void set_separator(std::string_view text) {
    if (text.size() != 1 && text != "\\0") throw std::invalid_argument("expected one byte");
    const char separator = text.size() == 1 ? text.front() : '\0';
    if (order_.separator.value_or(separator) != separator) throw std::invalid_argument("there is another one already");
    order_.separator = separator;
  }

  template <class Value>
  void sort_lines(Runner& runner, OutputFile& output, const auto& lines, auto map, bool stable, auto line_of) const {
    const auto sort_with = [&](const auto& job) {
      run_and_print(
          runner, output, job, lines, {.sorted = true, .stable = stable},
          [=](const auto& pair) { return line_of(pair).size() + 1; },
          [=](const auto& pair, Printer& out) { out << line_of(pair) << '\n'; });
    };
    if (!unique_) return sort_with(map_only<std::string_view, Value>(map));
    sort_with(map_reduce<std::string_view, Value>(map, [](Value first, Value) { return first; }));
  }

  void sort_whole_lines(const InputFiles& files, Runner& runner, OutputFile& output) const {
    // The first file may be a pipe, so only rank 0, which will read it, takes the sample.
    std::optional<Source> first;
    if (runner.cluster().rank() == 0) first = files.open_source(0, Content::lines);
    const bool repeat = first && !unique_ && lines_repeat(first->reader.peek(sample_bytes));
    const bool counts = !all_gather(runner, Findings(repeat ? 1 : 0)).empty();
    const auto lines = files.chunks([&](std::size_t index) {
      return index == 0 && first ? *std::move(first) : files.open_source(index, Content::lines);
    });
    if (counts) return sort_by_counting(runner, output, lines);
    const auto map = [](const Chunk& chunk, auto& emit) {
      for_each_raw_line(chunk.bytes, [&](std::string_view line) { emit(line, {}); });
    };
    sort_lines<Nothing>(runner, output, lines, map, false, [](const auto& pair) { return pair.key; });
  }

  // Counting equal lines takes a third less time than moving each if lines repeat, and a third more if none do.
  static void sort_by_counting(Runner& runner, OutputFile& output, auto lines) {
    run_and_print(
        runner, output, CountLines{}, std::move(lines), {.sorted = true},
        [](const auto& pair) { return pair.value * (pair.key.size() + 1); },
        [](const auto& pair, Printer& out) {
          for (std::uint64_t copy = 0; copy != pair.value; ++copy) out << pair.key << '\n';
        });
  }

  void sort_by_keys(const InputFiles& files, Runner& runner, OutputFile& output) const {
    const std::size_t most = longest_record_in(files.memory());
    const auto map = [this, &files, most](const Chunk& chunk, auto& emit) {
      std::string key;
      std::uint64_t number = chunk.line;
      for_each_raw_line(chunk.bytes, [&](std::string_view line) {
        if (!order_.encode(line, key, most - std::min(most, line.size())))
          throw Error(fmt::format("{}: line {}: with its sort key it would take {}", files.name(chunk.source), number,
                                  beyond_memory(most)));
        ++number;
        emit(key, line);
      });
    };
    sort_lines<std::string_view>(runner, output, files.chunks(Content::lines), map, order_.keeps_ties,
                                 [](const auto& pair) { return pair.value; });
  }

  void sort_integers(const InputFiles& files, Runner& runner, OutputFile& output) const {
    if (!order_.is_plain() || order_.separator || unique_)
      throw Error("--binary does not go with -u, -t, -k or an option that sets the order");
    const auto job = on_devices(Integers{{}, &files});
    const auto integers = files.chunks(Content::binary, Integers::whole_items);
    run_and_print(
        runner, output, job, integers, {.sorted = true}, [](const auto& pair) { return sizeof pair.key; },
        [](const auto& pair, Printer& out) {
          out << std::string_view(reinterpret_cast<const char*>(&pair.key), sizeof pair.key);
        });
  }

  LineOrder order_;
  bool unique_ = false;
  bool stable_ = false;
  bool binary_ = false;
};

}  // namespace

std::unique_ptr<Subcommand> sort_command() { return std::make_unique<Sort>(); }

}  // namespace octad::apps
