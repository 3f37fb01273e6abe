#include "cli/settings.hpp"

#include <fmt/format.h>

#include <stdexcept>

namespace octad::apps {
namespace {

constexpr std::uint64_t max_workers = 4096;

std::size_t size_from(std::string_view text, std::string_view least) {
  const std::size_t size = parse_size(text);
  if (size < parse_size(least)) throw std::invalid_argument(fmt::format("the least is {}", least));
  return size;
}

auto file_into(std::optional<std::string>& path) {
  return [&path](std::string_view text) {
    if (text.empty()) throw std::invalid_argument("expected a file name");
    path = text;
  };
}

}  // namespace

Options Settings::job_options() {
  using Text = std::string_view;
  return {
      {"workers", 0, "N", "threads to use (default: the CPUs that the process may use)",
       [this](Text text) { runtime.workers = static_cast<unsigned>(parse_number(text, 1, max_workers)); }},
      {"grouping", 0, "auto|hash|sort", "how equal keys are brought together",
       [this](Text text) { run.grouping = static_cast<Grouping>(parse_choice(text, grouping_names)); }},
      {"backend", 0, "NAME", "auto, cpu, cuda, opencl or all",
       [this](Text text) { run.backend = static_cast<Backend>(parse_choice(text, backend_names)); }},
      {"partitions", 0, "N", "partitions of the keys (default: chosen from the input)",
       [this](Text text) { run.partitions = parse_number(text, 1); }},
      {"local-store", 0, "SIZE", "emulate a Cell with local stores of this size, such as 256K",
       [this](Text text) { runtime.local_store = size_from(text, "64K"); }},
  };
}

Options Settings::options() {
  using Text = std::string_view;
  Options all = job_options();
  all.insert(all.end(),
             {
                 {"memory", 0, "SIZE", "size tables and buffers for this much; not yet a hard limit",
                  [this](Text text) { run.memory = size_from(text, "32M"); }},
                 {"tmpdir", 0, "DIR", "where temporary files go", [this](Text text) { runtime.tmpdir = text; }},
                 {"output", 'o', "FILE", "replace FILE once the whole output is written", file_into(output)},
                 flag("stats", 0, "print where the time went on standard error", stats),
                 {"stats-json", 0, "FILE", "write the same as JSON", file_into(stats_json)},
                 {"trace", 0, "FILE", "write a Chrome trace of the units, for Perfetto", file_into(trace)},
             });
  return all;
}

}  // namespace octad::apps
