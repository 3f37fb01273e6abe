#include <cstdint>
#include <functional>
#include <octad/octad.hpp>
#include <string>

#include "commands/command.hpp"
#include "commands/ranking.hpp"
#include "session.hpp"
#include "text/decoder.hpp"
#include "text/words.hpp"

namespace octad::apps {
namespace {

class WordCount final : public Command {
 public:
  [[nodiscard]] Help help() const override {
    return {"wordcount", "count each word, in any script and whatever its case", "octad wordcount --top 10 novel.txt"};
  }

  Options options() override { return {ranking_.top_option()}; }

  void execute(Session& session) override {
    Decoder decoder;
    const auto job = map_reduce<std::string_view, std::uint64_t>(
        [&decoder](const Chunk& chunk, auto& emit) {
          std::string storage;
          for_each_word(decoder.decode(chunk, storage), [&](std::string_view word) { emit(word, 1); });
        },
        std::plus<>{});
    Counts counts = session.run(job, session.files().chunks(Content::text, whole_words));
    decoder.warn(session.files());
    ranking_.print(session, std::move(counts));
  }

 private:
  Ranking ranking_;
};

}  // namespace

std::unique_ptr<Subcommand> wordcount_command() { return std::make_unique<WordCount>(); }

}  // namespace octad::apps
