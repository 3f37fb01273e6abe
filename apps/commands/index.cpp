#include "jobs/index.hpp"

#include <algorithm>
#include <filesystem>

#include "commands/command.hpp"
#include "formats/text/unicode.hpp"
#include "formats/text/utf8.hpp"
#include "io/parallel_printer.hpp"

namespace octad::apps {
namespace {

void add_pages_under(const std::filesystem::path& folder, std::vector<std::string>& pages) {
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    const std::string extension = to_lower_nfc(to_utf8(entry->path().extension().native()));
    std::error_code ignored;  // A broken link is skipped.
    if (entry->is_directory(ignored) && !entry->is_symlink(ignored)) add_pages_under(entry->path(), pages);
    if (entry->is_regular_file(ignored) && (extension == ".html" || extension == ".htm"))
      pages.push_back(entry->path());
  }
  if (error) throw Error(folder.string() + ": " + error.message());
}

class IndexCommand final : public Command {
 public:
  [[nodiscard]] Help help() const override {
    return {"index", "list each link in HTML pages with the pages that hold it",
            "octad index site/ | grep ^http:", "(FILE | FOLDER)..."};
  }

  Options options() override { return {}; }

 private:
  std::vector<std::string> files_among(std::vector<std::string> operands) override {
    std::vector<std::string> pages;
    for (const std::string& operand : operands) {
      std::error_code ignored;
      std::filesystem::is_directory(operand, ignored) ? add_pages_under(operand, pages) : pages.push_back(operand);
    }
    std::ranges::sort(pages);
    pages.erase(std::unique(pages.begin(), pages.end()), pages.end());
    if (pages.empty() && !operands.empty()) return {"/dev/null"};  // An empty list of files would mean standard input.
    return pages;
  }

  void execute(const InputFiles& files, Runner& runner, OutputFile& output) override {
    Decoder decoder;
    const auto links = runner.run(LinkIndex{&files, &decoder}, indices(files.size()), {.sorted = true});
    decoder.warn(files, runner);
    ParallelPrinter(output, runner.cluster().runtime(), runner.memory())
        .print_pairs(
            links.begin(), links.end(),
            [](const auto& pair) { return pair.key.first.size() + pair.key.second.size() + 2; },
            [](const auto& pair, Printer& out) { out << pair.key.first << '\t' << pair.key.second << '\n'; });
  }
};

}  // namespace

std::unique_ptr<Subcommand> index_command() { return std::make_unique<IndexCommand>(); }

}  // namespace octad::apps
