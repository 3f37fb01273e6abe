#include "jobs/match.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "commands/command.hpp"
#include "formats/text/automaton.hpp"
#include "formats/text/memory_bound.hpp"
#include "io/line_batches.hpp"
#include "io/parallel_printer.hpp"
#include "jobs/runner/devices.hpp"

namespace octad::apps {
namespace {

class MatchCommand final : public Command {
 public:
  [[nodiscard]] Help help() const override {
    return {"match", "print the lines that hold a string, as `LC_ALL=C grep -aF` does",
            "octad match -n -e ERROR -e FATAL server.log", "PATTERN [FILE...]"};
  }

  Options options() override {
    return {flag("count", 'c', "only count the lines", only_counts_),
            flag("ignore-case", 'i', "of ASCII letters", ignores_case_),
            flag("line-number", 'n', "put its number before each line", numbers_),
            flag("invert-match", 'v', "select the other lines", inverts_),
            {"regexp", 'e', "PATTERN", "a string to find, instead of the first operand; may be repeated",
             [this](std::string_view text) { pattern_texts_.push_back(std::string(text) + '\n'); }},
            {"file", 'f', "FILE", "the same for each line of FILE",
             [this](std::string_view path) { pattern_files_.emplace_back(path); }}};
  }

 private:
  [[nodiscard]] bool reads_text() const override { return false; }

  [[nodiscard]] std::vector<std::string> other_inputs() const override { return pattern_files_; }

  void read_patterns(std::size_t memory) {
    for (const std::string& path : pattern_files_)
      pattern_texts_.push_back(InputFiles({path}, "", 1, memory).read_whole(0, Content::lines));
    for (const std::string& lines : pattern_texts_)
      for_each_raw_line(lines, [&](std::string_view line) { patterns_.push_back(line); });
  }

  std::vector<std::string> files_among(std::vector<std::string> operands) override {
    if (pattern_texts_.empty() && pattern_files_.empty()) {
      if (operands.empty()) throw Error("match needs a PATTERN, -e or -f");
      pattern_texts_.push_back(operands.front() + '\n');
      operands.erase(operands.begin());
    }
    for (const std::string& path : operands) prefixes_.push_back((path == "-" ? "(standard input)" : path) + ':');
    if (operands.size() <= 1) prefixes_ = {""};
    return operands;
  }

  // In `match ERROR -o app.log`, typed as for grep, the log is the output, and Ctrl-D would then empty it.
  void refuse_greps_dash_o(const InputFiles& files) const {
    const std::string path = settings().output.value_or("-");
    std::error_code no_file;
    if (!files.interactive() || path == "-" || std::filesystem::file_size(path, no_file) == 0 || no_file) return;
    throw Error(path + ": -o is not grep's; it would replace this file with the lines that are typed at the terminal");
  }

  void execute(const InputFiles& files, Runner& runner, OutputFile& output) override {
    refuse_greps_dash_o(files);
    read_patterns(files.memory());
    const Automaton automaton(patterns_, ignores_case_, files.memory());
    runner.set_aside(automaton.bytes(), files.memory());
    const bool is_plain_search = patterns_.size() == 1 && !ignores_case_ && !inverts_;
    const Match job{{{},
                     automaton.classes,
                     automaton.moves,
                     automaton.nodes,
                     static_cast<std::uint32_t>(automaton.moves.size()),
                     automaton.start,
                     inverts_,
                     only_counts_},
                    is_plain_search ? patterns_[0] : std::string_view()};
    if (!only_counts_ && runner.cluster().ranks() == 1 && files.has_stream()) {
      for (std::size_t file = 0; file < files.size(); ++file) follow(job, files, file, runner, output);
      return runner.total_steps();
    }
    const auto found = runner.run(on_devices(job), files.chunks(Content::lines), {.sorted = true});
    found_any_ = !found.empty();
    ParallelPrinter printer(output, runner.cluster().runtime(), runner.memory());
    only_counts_ ? print_counts(output, found) : print_lines(printer, found, 0, 0);
  }

  /// Runs the job on a file's lines as they arrive, since a stream may never end.
  void follow(const Match& job, const InputFiles& files, std::size_t file, Runner& runner, OutputFile& output) {
    // The job refuses a line well before it has this length.
    const std::size_t longest = std::min(2 * longest_record_in(files.memory()), std::size_t{257} << 20);
    LineBatches batches([own = files.only(file)] { return own.open(0, Content::lines); }, longest);
    ParallelPrinter printer(output, runner.cluster().runtime(), runner.memory());
    std::uint64_t lines_before = 0;
    std::string lines;
    for (bool first = true; batches.next(lines) || first; first = false) {
      const std::string name = files.name(file) + (first ? "" : fmt::format(", after line {}", lines_before));
      const auto found = runner.run(on_devices(job), chunks({reader_of(name, lines)}), {.sorted = true});
      found_any_ |= !found.empty();
      print_lines(printer, found, file, lines_before);
      lines_before += static_cast<std::uint64_t>(std::ranges::count(lines, '\n'));
    }
  }

  static Reader reader_of(const std::string& name, std::string_view bytes) {
    return {name, [bytes](std::span<char> buffer) mutable {
              const std::size_t count = bytes.copy(buffer.data(), buffer.size());
              bytes.remove_prefix(count);
              return count;
            }};
  }

  [[nodiscard]] int exit_status() const override { return found_any_ ? 0 : 1; }

  void print_counts(OutputFile& output, const Result<Match::Key, Match::Value>& found) const {
    // grep prints no counts if the patterns could not select any line.
    if (inverts_ ? !patterns_.empty() && std::ranges::all_of(patterns_, &std::string_view::empty) : patterns_.empty())
      return;
    std::vector<std::uint64_t> counts(prefixes_.size());
    for (const auto& [file, count] : found) counts.at(Match::number_in(file)) = count;
    for (std::size_t file = 0; file < counts.size(); ++file)
      output.write(fmt::format("{}{}\n", prefixes_[file], counts[file]));
  }

  void print_lines(ParallelPrinter& printer, const Result<Match::Key, Match::Value>& found, std::size_t files_before,
                   std::uint64_t lines_before) const {
    const auto prefix_of = [&](const auto& pair) -> const std::string& {
      return prefixes_[files_before + Match::number_in(pair.key.substr(0, Match::file_bytes))];
    };
    constexpr std::size_t longest_number = 20;
    const auto most_bytes = [&](const auto& pair) {
      return prefix_of(pair).size() + (numbers_ ? longest_number + 1 : 0) + pair.key.size() - Match::place_bytes + 1;
    };
    printer.print_pairs(found.begin(), found.end(), most_bytes, [&](const auto& pair, Printer& out) {
      const std::string_view place = pair.key.substr(0, Match::place_bytes);
      out << prefix_of(pair);
      if (numbers_)
        out << fmt::format_int(lines_before + Match::number_in(place.substr(Match::file_bytes))).c_str() << ':';
      out << pair.key.substr(place.size()) << '\n';
    });
  }

  std::vector<std::string> pattern_texts_;  // Each has a pattern on each line.
  std::vector<std::string_view> patterns_;
  std::vector<std::string> pattern_files_;
  std::vector<std::string> prefixes_;
  bool only_counts_ = false;
  bool ignores_case_ = false;
  bool numbers_ = false;
  bool inverts_ = false;
  bool found_any_ = false;
};

}  // namespace

std::unique_ptr<Subcommand> match_command() { return std::make_unique<MatchCommand>(); }

}  // namespace octad::apps
