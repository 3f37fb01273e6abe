#include "output/formats.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iomanip>
#include <nlohmann/json.hpp>
#include <sstream>

#include "cli/report.hpp"
#include "output/table.hpp"
#include "runtime/engine.hpp"
#include "study/verdicts.hpp"

namespace octad::microbench {
namespace {

using Json = nlohmann::ordered_json;

Json json_of(const Point& point) {
  const auto& [workload, values, measured] = point;
  Json row{{"map_intensity", workload.map_intensity},
           {"reduce_intensity", workload.reduce_intensity},
           {"fan_out", workload.data.fan_out},
           {"fan_in", workload.data.fan_in},
           {"input_size", workload.data.input_size},
           {"skew", workload.data.skew},
           {"input_order", input_order_names.at(static_cast<std::size_t>(workload.data.order))},
           {"key", key_names.at(static_cast<std::size_t>(workload.job.key))},
           {"value_size", workload.job.value_size},
           {"combine", no_or_yes.at(workload.job.combines ? 1 : 0)},
           {"memory", workload.settings.run.memory},
           {"requested_partitions", workload.settings.run.partitions},
           {"requested_grouping", apps::name_of(workload.settings.run.grouping)},
           {"local_store", workload.settings.runtime.local_store},
           {"order", order_names.at(workload.settings.run.sorted ? 1 : 0)},
           {"merge", merge_names.at(static_cast<std::size_t>(workload.merge_order))}};
  row.update(Json::parse(apps::stats_json(measured.stats)));
  row.update(Json{{"min_seconds", measured.least_seconds},
                  {"max_seconds", measured.most_seconds},
                  {"low_seconds", measured.low_seconds},
                  {"high_seconds", measured.high_seconds},
                  {"repeats", measured.repeats},
                  {"kind", WorkloadKind(measured).name},
                  {"checksum", fmt::format("{:016x}", measured.checksum)},
                  {"verified", measured.verified}});
  return row;
}

Json json_of(std::span<const Study> studies) {
  Runtime runtime;
  const std::string machine = engine_of(runtime).machine();
  Json rows = Json::array();
  for (const Study& study : studies) {
    const std::vector comparisons = study.compares ? comparisons_of(study) : std::vector<GroupingComparison>{};
    for (std::size_t i = 0; i < study.points.size(); ++i) {
      Json row = json_of(study.points[i]);
      row.update(Json{{"machine", machine}, {"version", OCTAD_VERSION}});
      if (studies.size() > 1) row["study"] = study.title;
      if (study.compares)
        row.update(Json{{"winner", comparisons[i / 3].winner()}, {"auto_gap", comparisons[i / 3].auto_gap()}});
      rows.push_back(std::move(row));
    }
  }
  return rows;
}

std::string csv_cell(const Json& cell) {
  std::string text = cell.is_string() ? cell.get<std::string>() : cell.dump();
  if (text.find_first_of(",\"") == std::string::npos) return text;
  std::ostringstream quoted;
  quoted << std::quoted(text, '"', '"');
  return quoted.str();
}

std::string csv_of(const Json& rows) {
  std::vector<Json> flat_rows;
  Json columns;
  for (const Json& row : rows) columns.update(flat_rows.emplace_back(row.flatten()));
  std::vector<std::string> cells;
  for (const auto& column : columns.items()) std::ranges::replace(cells.emplace_back(column.key().substr(1)), '/', '.');
  std::string text = fmt::format("{}\n", fmt::join(cells, ","));
  for (const Json& row : flat_rows) {
    cells.clear();
    for (const auto& column : columns.items()) cells.push_back(csv_cell(row.value(column.key(), Json(""))));
    text += fmt::format("{}\n", fmt::join(cells, ","));
  }
  return text;
}

std::string readable(std::span<const Study> studies) {
  std::vector<std::string> parts;
  for (const Study& study : studies) {
    const std::string heading = studies.size() > 1 ? fmt::format("== {}\n{}\n", study.title, study.remark) : "";
    parts.push_back(heading + study.fixed + "\n\n" +
                    (study.axes.empty() ? report_of(study.points.front()) : aligned(table_of(study))) +
                    (study.compares ? "\n" + verdict_of(study) + "\n" : ""));
  }
  return fmt::format("{}", fmt::join(parts, "\n"));
}

}  // namespace

apps::Option format_option(Format& format) {
  return {"format", 0, "table|csv|json", "of the output (default: table)",
          [&format](std::string_view text) { format = static_cast<Format>(apps::parse_choice(text, format_names)); }};
}

std::string formatted(std::span<const Study> studies, Format format) {
  return format == Format::table ? readable(studies) : formatted(json_of(studies), format);
}

std::string formatted(const Json& rows, Format format) {
  if (format == Format::csv) return csv_of(rows);
  std::vector<std::string> lines;
  for (const Json& row : rows) lines.push_back(row.dump());
  return fmt::format("[\n{}\n]\n", fmt::join(lines, ",\n"));
}

}  // namespace octad::microbench
