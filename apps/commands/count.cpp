#include "jobs/count.hpp"

#include <cstdint>
#include <functional>
#include <octad/octad.hpp>
#include <string>

#include "commands/command.hpp"
#include "commands/ranking.hpp"
#include "jobs/runner/devices.hpp"

namespace octad::apps {
namespace {

class Count final : public Command {
 public:
  [[nodiscard]] Help help() const override {
    return {"count", "count each distinct line, like `sort | uniq -c | sort -rn`",
            "cut -d' ' -f1 access.log | octad count --top 10"};
  }

  Options options() override { return {ranking_.top_option()}; }

  void execute(const InputFiles& files, Runner& runner, OutputFile& output) override {
    Decoder decoder(files);
    const auto job = on_devices(LineCount{{}, &decoder});
    Counts counts = runner.run(job, files.chunks(Content::text));
    decoder.warn(files, runner);
    ranking_.print(runner, output, std::move(counts));
  }

 private:
  Ranking ranking_;
};

}  // namespace

std::unique_ptr<Subcommand> count_command() { return std::make_unique<Count>(); }

}  // namespace octad::apps
