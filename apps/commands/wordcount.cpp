#include "jobs/wordcount.hpp"

#include <cstdint>
#include <functional>
#include <octad/octad.hpp>
#include <string>

#include "commands/command.hpp"
#include "commands/ranking.hpp"
#include "jobs/runner/devices.hpp"

namespace octad::apps {
namespace {

class WordCountCommand final : public Command {
 public:
  [[nodiscard]] Help help() const override {
    return {"wordcount", "count each word, in any script and whatever its case", "octad wordcount --top 10 novel.txt"};
  }

  Options options() override { return {ranking_.top_option()}; }

  void execute(const InputFiles& files, Runner& runner, OutputFile& output) override {
    Decoder decoder(files);
    const auto job = on_devices(WordCount{{}, &decoder});
    Counts counts = runner.run(job, files.chunks(Content::text, whole_words));
    decoder.warn(files, runner);
    ranking_.print(runner, output, std::move(counts));
  }

 private:
  Ranking ranking_;
};

}  // namespace

std::unique_ptr<Subcommand> wordcount_command() { return std::make_unique<WordCountCommand>(); }

}  // namespace octad::apps
