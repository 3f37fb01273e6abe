#include "cli/settings.hpp"

#include <fmt/format.h>

#include <stdexcept>

#include "io/filters/encoding.hpp"

namespace octad::apps {
namespace {

constexpr std::uint64_t max_workers = 4096;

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
      {"local-store", 0, "SIZE|none", "emulate a Cell with local stores of this size, such as 256K",
       [this](Text text) { runtime.local_store = text == "none" ? 0 : parse_size(text, "64K"); }},
  };
}

void Settings::discard_outputs() {
  output = "/dev/null";
  stats = false;
  stats_json.reset();
  trace.reset();
}

Options Settings::options(bool reads_text) {
  using Text = std::string_view;
  Options all = job_options();
  all.insert(all.end(),
             {
                 {"memory", 0, "SIZE", "use about this much at most, and temporary files beyond it",
                  [this](Text text) { run.memory = parse_size(text, "32M"); }},
                 {"tmpdir", 0, "DIR", "where temporary files go", [this](Text text) { runtime.tmpdir = text; }},
                 file_option("output", 'o', "replace FILE once the whole output is written", output),
                 flag("stats", 0, "print where the time went on standard error", stats),
                 file_option("stats-json", 0, "write the same as JSON", stats_json),
                 file_option("trace", 0, "write a Chrome trace of the units, for Perfetto", trace),
             });
  const auto set_encoding = [this](Text text) {
    encoding = text;
    if (!is_known_encoding(encoding)) throw std::invalid_argument("unknown; `iconv -l` lists the encodings");
  };
  if (reads_text)
    all.push_back({"encoding", 0, "NAME", "of files without a byte order mark, as iconv names it", set_encoding});
  return all;
}

}  // namespace octad::apps
