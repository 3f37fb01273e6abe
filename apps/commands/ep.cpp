#include "jobs/ep.hpp"

#include <nlohmann/json.hpp>
#include <numeric>

#include "commands/command.hpp"
#include "jobs/runner/devices.hpp"

namespace octad::apps {
namespace {

/// A problem size of the benchmark, with the sums that NASA publishes to verify a run.
struct EpClass {
  unsigned log_pairs;
  double x;
  double y;
};

constexpr std::array ep_classes{EpClass{24, -3.247834652034740e+3, -6.958407078382297e+3},
                                EpClass{25, -2.863319731645753e+3, -6.320053679109499e+3},
                                EpClass{28, -4.295875165629892e+3, -1.580732573678431e+4},
                                EpClass{30, 4.033815542441498e+4, -2.660669192809235e+4},
                                EpClass{32, 4.764367927995374e+4, -8.084072988043731e+4}};

class EpCommand final : public Command {
 public:
  [[nodiscard]] Help help() const override {
    return {"ep", "run the EP kernel of the NAS Parallel Benchmarks", "octad ep --class W --stats", ""};
  }

  Options options() override {
    return {
        {"class", 0, "S|W|A|B|C", "2^24, 2^25, 2^28, 2^30 or 2^32 pairs (default: S)", [this](std::string_view text) {
           class_ = parse_choice(text, std::array<std::string_view, 5>{"S", "W", "A", "B", "C"});
         }}};
  }

 private:
  [[nodiscard]] bool reads_text() const override { return false; }

  void execute(const InputFiles& /*files*/, Runner& runner, OutputFile& output) override {
    const auto [log_pairs, published_x, published_y] = ep_classes.at(class_);
    const auto batches = indices((std::size_t{1} << log_pairs) / GaussianPairs::batch_pairs);
    GaussianPairs::Value tally{};
    gather(runner.cluster(), runner.run(on_devices(GaussianPairs{}), share_of(batches)),
           [&](const auto& only) { tally = only.begin()->value; });
    const auto is_near = [](const ExactSum& sum, double published) {
      return std::abs(sum.value() / published - 1) <= 1e-8;
    };
    print_json(output, {{"sx", tally.x.value()},
                        {"sy", tally.y.value()},
                        {"pairs", std::reduce(tally.rings.begin(), tally.rings.end())},
                        {"counts", tally.rings},
                        {"verified", is_near(tally.x, published_x) && is_near(tally.y, published_y)}});
  }

  std::size_t class_ = 0;
};

}  // namespace

std::unique_ptr<Subcommand> ep_command() { return std::make_unique<EpCommand>(); }

}  // namespace octad::apps
