#include "jobs/pageviews.hpp"

#include <fmt/format.h>

#include "commands/command.hpp"
#include "commands/ranking.hpp"
#include "io/messages.hpp"
#include "jobs/runner/devices.hpp"
#include "jobs/runner/findings.hpp"

namespace octad::apps {
namespace {

class PageViewsCommand final : public Command {
 public:
  [[nodiscard]] Help help() const override {
    return {"pageviews", "count each path's views and visitors in a web server's log",
            "octad pageviews --top 10 access.log access.log.1.gz"};
  }

  Options options() override { return {ranking_.top_option()}; }

 private:
  void execute(const InputFiles& files, Runner& runner, OutputFile& output) override {
    Decoder decoder(files);
    auto visits = runner.run(on_devices(Visits{&decoder}), files.chunks(Content::text));
    decoder.warn(files, runner);
    auto pages = count_pages(runner, std::move(visits));

    const auto skipped = std::ranges::find_if(pages, [](const auto& page) { return page.key.starts_with(no_request); });
    Findings warnings;
    if (skipped != pages.end()) {
      // Zeroing the entry for the skipped lines keeps it out of the ranking.
      const std::uint64_t lines = std::exchange(skipped->value, {})[0];
      warnings.push_back({.text = fmt::format("{} line{} without a request {} skipped", lines, lines == 1 ? "" : "s",
                                              lines == 1 ? "was" : "were")});
    }
    for (const Finding& warning : all_gather(runner, std::move(warnings))) {
      if (pages.stats().groups == 1)
        throw Error(files.name(0) + ": no line holds a request in Common or Combined Log Format");
      complain("warning: " + warning.text);
    }
    ranking_.print(runner, output, std::move(pages));
  }

  static Result<PageViews::Key, PageViews::Value> count_pages(Runner& runner,
                                                              Result<Visits::Key, Visits::Value> visits) {
    return runner.run_next("pages", on_devices(PageViews{}), std::move(visits), {.backend = runner.options().backend});
  }

  Ranking ranking_;
};

}  // namespace

std::unique_ptr<Subcommand> pageviews_command() { return std::make_unique<PageViewsCommand>(); }

}  // namespace octad::apps
