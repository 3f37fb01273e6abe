#include <fmt/format.h>

#include "commands/command.hpp"
#include "io/output_file.hpp"
#include "serve/server.hpp"

namespace octad::apps {
namespace {

class ServeCommand final : public Subcommand {
 public:
  [[nodiscard]] Help help() const override {
    return {"serve", "serve a web page that runs scripts, to this machine only", "octad serve --port 8000 --seconds 10",
            ""};
  }

  Options options() override {
    using Text = std::string_view;
    return {{"port", 0, "N", "default: 8080; 0 takes a free one",
             [this](Text text) { options_.port = static_cast<std::uint16_t>(parse_number(text, 0, UINT16_MAX)); }},
            {"seconds", 0, "X", "stop a run after this long (default: 30)",
             [this](Text text) { options_.seconds = parse_real(text, 0.1, 1e6); }},
            {"memory", 0, "SIZE", "for a run's matrices (default: 1G)",
             [this](Text text) { options_.memory = parse_size(text, "32M"); }},
            {"backend", 0, "NAME", "for its loops: auto, cpu, cuda or opencl",
             [this](Text text) { options_.backend = backend_names.at(parse_choice(text, backend_names)); }}};
  }

  int run(std::vector<std::string> /*operands*/) override {
    serve(options_, [](std::string_view address) { OutputFile().write(fmt::format("Serving {}\n", address)); });
    return 0;
  }

 private:
  ServerOptions options_;
};

}  // namespace

std::unique_ptr<Subcommand> serve_command() { return std::make_unique<ServeCommand>(); }

}  // namespace octad::apps
