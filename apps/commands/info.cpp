#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>
#include <string>

#include "commands/command.hpp"

namespace octad::apps {
namespace {

std::string as_text(const RuntimeInfo& info) {
  std::string text = fmt::format("workers   {}, {}\ntopology  {}\nsimd      {}\n", info.workers,
                                 info.pinned ? "pinned" : "not pinned", info.topology, info.simd);
  for (const auto& pool : info.pools)
    text += fmt::format("pool      NUMA node {}, CPUs {}\n", pool.numa_node, fmt::join(pool.cpus, " "));
  for (const auto& status : info.backends) {
    text +=
        fmt::format("{:9} {}{}\n", name_of(status.backend), status.available ? "" : "not available: ", status.detail);
  }
  return text;
}

std::string as_json(const RuntimeInfo& info) {
  nlohmann::ordered_json json{
      {"workers", info.workers}, {"pinned", info.pinned}, {"topology", info.topology}, {"simd", info.simd}};
  for (const auto& pool : info.pools) json["pools"].push_back({{"numa_node", pool.numa_node}, {"cpus", pool.cpus}});
  for (const auto& status : info.backends) {
    json["backends"][std::string(name_of(status.backend))] = {{"available", status.available},
                                                              {"detail", status.detail}};
  }
  return json.dump(2, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + "\n";
}

class Info final : public Command {
 public:
  [[nodiscard]] Help help() const override {
    return {"info", "show the workers, the vector instructions and the back ends", "taskset -c 0-3 octad info --json",
            ""};
  }

  [[nodiscard]] bool reads_text() const override { return false; }

  Options options() override { return {flag("json", 0, "as a JSON object", json_)}; }

  void execute(const InputFiles& /*files*/, Runner& runner, OutputFile& output) override {
    const RuntimeInfo info = runner.cluster().runtime().info();
    output.write(json_ ? as_json(info) : as_text(info));
  }

 private:
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Subcommand> info_command() { return std::make_unique<Info>(); }

}  // namespace octad::apps
