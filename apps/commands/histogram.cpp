#include "jobs/histogram.hpp"

#include <fmt/format.h>

#include "commands/command.hpp"
#include "formats/image/image.hpp"
#include "jobs/runner/devices.hpp"

namespace octad::apps {
namespace {

class HistogramCommand final : public Command {
 public:
  [[nodiscard]] Help help() const override {
    return {"histogram", "count each value of red, green and blue in a BMP, PNG, PPM or JPEG image",
            "octad histogram photo.jpg", "IMAGE"};
  }

  Options options() override { return {}; }

 private:
  [[nodiscard]] bool reads_text() const override { return false; }

  void execute(const InputFiles& files, Runner& runner, OutputFile& output) override {
    std::array<std::uint64_t, Histogram::key_range()> counts{};
    PixelSink pixels(files.memory(), [&](const Pixels& batch) {
      for (const auto& [key, count] : runner.run(on_devices(Histogram{}), Histogram::items_in(batch)))
        counts.at(key) += count;
    });
    for (std::size_t file = 0; file < files.size(); ++file) {
      const std::string bytes = files.read_whole(file, Content::lines);
      try {
        decode_image(bytes, pixels);
      } catch (const std::runtime_error& error) {
        throw Error(files.name(file) + ": " + error.what());
      }
    }
    pixels.flush();
    runner.total_steps();
    std::string text;
    for (std::size_t key = 0; key < counts.size(); ++key)
      text += fmt::format("{}\t{}\t{}\n", "rgb"[key / 256], key % 256, counts[key]);
    output.write(text);
  }
};

}  // namespace

std::unique_ptr<Subcommand> histogram_command() { return std::make_unique<HistogramCommand>(); }

}  // namespace octad::apps
