#include "jobs/nbody.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <limits>
#include <nlohmann/json.hpp>

#include "cli/data_options.hpp"
#include "commands/command.hpp"
#include "jobs/input/load.hpp"
#include "jobs/runner/devices.hpp"

namespace octad::apps {
namespace {

using Pulls = Result<Gravity::Key, Gravity::Value>;

void check_apart(const Pulls& pulls, std::uint64_t step) {
  std::optional<std::size_t> first;
  for (const auto& [index, pull] : pulls) {
    if (!std::isfinite(pull.potential)) first = std::min(index, first.value_or(index));
  }
  if (first)
    throw Error(
        fmt::format("at step {}, body {} (from 0) is in the same place as another; give --softening", step, *first));
}

double energy_of(const Matrix& bodies, const Pulls& pulls) {
  ExactSum energy;
  for (const auto& [index, pull] : pulls) {
    const std::span<const double> body = bodies.row(index);
    energy += body[Gravity::mass] * pull.potential / 2;
    for (const double speed : body.subspan(Gravity::velocity, 3)) energy += body[Gravity::mass] * speed * speed / 2;
  }
  return finite(energy.value());
}

void advance(Matrix& bodies, const Pulls& pulls, double dt) {
  for (const auto& [index, pull] : pulls) {
    const std::span<double> body = bodies.row(index);
    for (std::size_t axis = 0; axis < 3; ++axis) {
      body[Gravity::velocity + axis] += dt * pull.acceleration[axis];
      body[Gravity::position + axis] = finite(body[Gravity::position + axis] + dt * body[Gravity::velocity + axis]);
    }
  }
}

class NbodyCommand final : public Command {
 public:
  [[nodiscard]] Help help() const override {
    return {"nbody", "move bodies, with columns x y z vx vy vz mass, under gravity",
            "octad nbody --steps 1000 --dt 0.01 planets.csv"};
  }

  Options options() override {
    constexpr double most = std::numeric_limits<double>::max();
    return Options{{"steps", 0, "N", "each updates all velocities, then all positions",
                    [this](std::string_view text) { steps_ = parse_number(text, 0); }},
                   {"dt", 0, "X", "the length of a step",
                    [this](std::string_view text) { dt_ = parse_real(text, -most, most); }},
                   {"softening", 0, "X", "a length that is added to each distance, in quadrature (default: 0)",
                    [this](std::string_view text) { softening_ = parse_real(text, 0, most); }},
                   file_option("bodies", 0, "save the last state", last_state_)} +
           table_options(dialect_);
  }

 private:
  void execute(const InputFiles& files, Runner& runner, OutputFile& output) override {
    if (!steps_ || !dt_) throw Error("nbody needs --steps N and --dt X");
    const std::uint64_t steps = *steps_;
    const double dt = *dt_;
    std::optional<OutputFile> saved;
    if (last_state_) saved.emplace(last_state_);
    const std::vector<std::string> names{"x", "y", "z", "vx", "vy", "vz", "mass"};
    const std::vector<std::string> numbers{"1", "2", "3", "4", "5", "6", "7"};
    Matrix bodies = load_matrix(files, runner, dialect_, {dialect_.has_header ? names : numbers}, Missing::refused);

    const auto pulls_at = [&](std::uint64_t step) {
      Pulls pulls = runner.run_step(on_devices(Gravity{bodies.cells, softening_}), indices(bodies.rows()),
                                    static_cast<double>(step) / (static_cast<double>(steps) + 1));
      check_apart(pulls, step);
      return pulls;
    };
    Pulls pulls = pulls_at(0);
    const double before = energy_of(bodies, pulls);
    for (std::uint64_t step = 0; step < steps; pulls = pulls_at(++step)) advance(bodies, pulls, dt);
    runner.end_steps();

    const double after = energy_of(bodies, pulls);
    if (saved) {
      std::string text = fmt::format("{}\n", fmt::join(names, ","));
      for (std::size_t index = 0; index < bodies.rows(); ++index) append_row(text, bodies.row(index));
      saved->write(text);
      saved->commit();
    }
    print_json(output, {{"energy_before", before}, {"energy_after", after}});
  }

  std::optional<std::uint64_t> steps_;
  std::optional<double> dt_;
  double softening_ = 0;
  std::optional<std::string> last_state_;
  Dialect dialect_;
};

}  // namespace

std::unique_ptr<Subcommand> nbody_command() { return std::make_unique<NbodyCommand>(); }

}  // namespace octad::apps
