#include "workload/workload.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <octad/error.hpp>
#include <stdexcept>

#include "os/cgroup.hpp"
#include "support/arithmetic.hpp"
#include "synthetic/synthetic_job.hpp"

namespace octad::microbench {
namespace {

constexpr double most_intensity = 1e6;
constexpr double most_fan_out = 1e6;
constexpr double most_skew = 10;

}  // namespace

// The presets are those of the Cell paper's Table 3.
void Workload::apply_preset(std::size_t preset) {
  constexpr std::array<std::size_t, 3> partitions{8, 256, 1};
  const bool map = preset_names.at(preset) == "map";
  if (!given_.contains("map-intensity")) map_intensity = map ? 128 : 0;
  if (!given_.contains("fan-out")) data.fan_out = map ? 0.01 : 1;
  if (!given_.contains("partitions")) settings.run.partitions = partitions.at(preset);
}

std::size_t DataShape::records() const { return detail::divide_up(input_size, sizeof(Record)); }

std::uint64_t DataShape::pairs() const {
  return static_cast<std::uint64_t>(static_cast<double>(input_size) * fan_out / sizeof(SyntheticJob::Key));
}

std::uint64_t DataShape::groups() const { return detail::divide_up(pairs(), fan_in); }

std::uint64_t DataShape::key_multiplier() const {
  const bool ascends = order == InputOrder::sorted || order == InputOrder::nearly;
  return ascends ? (UINT64_MAX / std::max<std::uint64_t>(groups(), 1) - 1) | 1 : SyntheticJob{}.multiplier;
}

apps::Options Workload::options() {
  using Text = std::string_view;
  apps::Options all{
      {"preset", 0, "map|partition|sort", "the paper's workloads (default: partition)",
       [this](Text text) { apply_preset(apps::parse_choice(text, preset_names)); }},
      {"map-intensity", 0, "X", "cycles of computing for each byte that map is given",
       [this](Text text) { map_intensity = apps::parse_real(text, 0, most_intensity); }},
      {"reduce-intensity", 0, "X", "the same for each byte of a key that reduce is given",
       [this](Text text) { reduce_intensity = apps::parse_real(text, 0, most_intensity); }},
      {"fan-out", 0, "X", "bytes of keys emitted for each byte of input",
       [this](Text text) { data.fan_out = apps::parse_real(text, 0, most_fan_out); }},
      {"fan-in", 0, "N", "values for each key", [this](Text text) { data.fan_in = apps::parse_number(text, 1); }},
      {"input-size", 0, "SIZE", "bytes of input (default: 16M)",
       [this](Text text) { data.input_size = apps::parse_size(text, "1"); }},
      {"skew", 0, "X", "the Zipf exponent of the keys (default: 0)",
       [this](Text text) { data.skew = apps::parse_real(text, 0, most_skew); }},
      {"input-order", 0, "NAME", "of the keys: random (the default), sorted, nearly or clustered",
       [this](Text text) { data.order = static_cast<InputOrder>(apps::parse_choice(text, input_order_names)); }},
      {"key", 0, "bytes16|u64|string", "two words (the default), one, or a string of 20 bytes",
       [this](Text text) { job.key = static_cast<KeyType>(apps::parse_choice(text, key_names)); }},
      {"value-size", 0, "8|64|1024", "bytes of each value (default: 8)",
       [this](Text text) {
         job.value_size = apps::parse_number(value_size_names.at(apps::parse_choice(text, value_size_names)), 1);
       }},
      {"combine", 0, "yes|no", "with no, reduce sees all of a key's values (default: yes)",
       [this](Text text) { job.combines = apps::parse_choice(text, no_or_yes) != 0; }},
      {"partitions", 0, "N|auto", "partitions of the keys, or the library's choice",
       [this](Text text) { settings.run.partitions = text == "auto" ? 0 : apps::parse_number(text, 1); }},
      {"order", 0, "any|sorted", "of the result (default: any)",
       [this](Text text) { settings.run.sorted = apps::parse_choice(text, order_names) != 0; }},
      {"merge", 0, "balanced|greedy", "the schedule of sort grouping's merges (default: balanced)",
       [this](Text text) { merge_order = static_cast<detail::MergeOrder>(apps::parse_choice(text, merge_names)); }},
  };
  for (apps::Option& option : settings.options(false)) {
    constexpr std::array shared{"workers", "grouping", "backend", "local-store", "memory"};
    if (std::ranges::count(shared, option.name) != 0) all.push_back(std::move(option));
  }
  for (apps::Option& option : all) {
    constexpr std::array added{"input-order", "key", "value-size", "combine", "memory"};
    if (std::ranges::count(added, option.name) != 0) option.release = 1;
    option.take = [this, name = option.name, take = option.take](Text text) {
      take(text);
      given_.insert(name);
    };
  }
  return all;
}

void Workload::set(std::string_view name, std::string_view value) {
  const apps::Options all = options();
  const auto option = std::ranges::find(all, name, &apps::Option::name);
  if (option == all.end()) {
    std::vector<std::string_view> names;
    for (const apps::Option& known : all) names.emplace_back(known.name);
    throw Error(fmt::format("{}: no such parameter; there are {}", name, fmt::join(names, ", ")));
  }
  option->set(value);
}

Workload Workload::with(std::string_view name, std::string_view value) const {
  Workload changed = *this;
  changed.set(name, value);
  return changed;
}

void Workload::require_fit() const {
  if (!is_portable() && settings.run.backend != Backend::automatic && settings.run.backend != Backend::cpu)
    throw Error("--input-order, --key, --value-size and --combine need the CPU");
  // At worst, a merge holds each pair twice. Each group is held twice too: in the result and in the serial computation.
  const auto pair_bytes =
      static_cast<double>((job.key == KeyType::string ? 36 : sizeof(SyntheticJob::Key)) + job.value_size);
  constexpr double gib = 1 << 30;
  const auto input = static_cast<double>(data.input_size);
  const double pairs = input * data.fan_out / sizeof(SyntheticJob::Key);
  const double groups = pairs / static_cast<double>(data.fan_in);
  const double unbounded = 2 * pair_bytes * (pairs + groups);
  const double bounded = static_cast<double>(settings.run.memory) + sizeof(SyntheticJob::Value) * groups;
  const double needed = input + (settings.run.memory != 0 ? std::min(bounded, unbounded) : unbounded);
  if (const auto available = static_cast<double>(detail::available_memory()); needed > available) {
    throw Error(
        fmt::format("--input-size {} --fan-out {} needs about {:.1f} GiB of memory, and {:.1f} GiB is available",
                    size_text(data.input_size), data.fan_out, needed / gib, available / gib));
  }
}

std::vector<std::string> Workload::as_options() const {
  std::vector<std::string> given;
  const auto add = [&](std::string_view name, const auto& value) {
    given.push_back(fmt::format("--{} {}", name, value));
  };
  add("map-intensity", map_intensity);
  add("reduce-intensity", reduce_intensity);
  add("fan-out", data.fan_out);
  add("fan-in", data.fan_in);
  add("partitions", settings.run.partitions != 0 ? std::to_string(settings.run.partitions) : "auto");
  add("input-size", size_text(data.input_size));
  if (data.skew != 0) add("skew", data.skew);
  if (data.order != InputOrder::random) add("input-order", input_order_names.at(static_cast<std::size_t>(data.order)));
  if (job.key != KeyType::bytes16) add("key", key_names.at(static_cast<std::size_t>(job.key)));
  if (job.value_size != JobForm{}.value_size) add("value-size", job.value_size);
  if (!job.combines) add("combine", "no");
  if (settings.run.memory != 0) add("memory", size_text(settings.run.memory));
  if (settings.run.sorted) add("order", "sorted");
  if (merge_order != detail::MergeOrder::balanced) add("merge", "greedy");
  if (settings.run.grouping != Grouping::automatic) add("grouping", apps::name_of(settings.run.grouping));
  if (settings.run.backend != Backend::automatic) add("backend", apps::name_of(settings.run.backend));
  if (settings.runtime.workers != 0) add("workers", settings.runtime.workers);
  if (settings.runtime.local_store != 0) add("local-store", size_text(settings.runtime.local_store));
  return given;
}

std::string size_text(std::size_t bytes) {
  constexpr std::array<std::string_view, 5> units{"", "K", "M", "G", "T"};
  std::size_t unit = 0;
  for (; bytes != 0 && bytes % 1024 == 0 && unit + 1 < units.size(); ++unit) bytes /= 1024;
  return fmt::format("{}{}", bytes, units.at(unit));
}

}  // namespace octad::microbench
