#include "jobs/groupby.hpp"

#include <atomic>

#include "cli/data_options.hpp"
#include "commands/command.hpp"
#include "io/parallel_printer.hpp"
#include "io/printer.hpp"
#include "jobs/groupby/report.hpp"

namespace octad::apps {
namespace {

class GroupByCommand final : public Command {
 public:
  [[nodiscard]] Help help() const override {
    return {"groupby", "aggregate the rows of CSV tables by key",
            "octad groupby -k city -a count,mean:price sales.csv"};
  }

  Options options() override {
    const auto add_keys = [this](std::string_view text) {
      for (const std::string& name : split_list(text)) query_.add_key(name);
    };
    const auto add_aggregates = [this](std::string_view text) {
      for (const std::string& aggregate : split_list(text)) parse_aggregate(aggregate, query_);
    };
    return Options{
               {"keys", 'k', "COL,...", "the columns to group by (default: the whole table is one group)", add_keys},
               {"aggregates", 'a', "AGG,...", "count, or sum mean min max stddev median distinct, then :COL",
                add_aggregates}} +
           table_options(dialect_);
  }

 private:
  std::vector<std::string> files_among(std::vector<std::string> operands) override {
    if (query_.aggregates.empty()) throw Error("groupby needs -a AGG");
    return operands;
  }

  void execute(const InputFiles& files, Runner& runner, OutputFile& output) override {
    Tables tables(files, runner, dialect_, {query_.names});
    if (!query_.keeps_values())
      return query_.needs_extremes() ? fold<Summary, 1>(tables, runner, output) : fold<Sum, 0>(tables, runner, output);
    query_.lanes().size() == 1 ? keep<1>(tables, runner, output) : keep<max_lanes>(tables, runner, output);
  }

  // Runs the job of the least `width` that has room for the query's lanes, or the widest one.
  template <class Lane, std::size_t width>
  void fold(Tables& tables, Runner& runner, OutputFile& output) const {
    if constexpr (width < max_lanes) {
      if (width < query_.lanes().size()) return fold<Lane, width + 1>(tables, runner, output);
    }
    run_job(GroupBy<Lane, width>{&query_, &tables}, width, runner, output);
  }

  template <std::size_t width>
  void keep(Tables& tables, Runner& runner, OutputFile& output) const {
    // One section's values, from all ranks, take an eighth of the memory at most.
    constexpr std::size_t row_bytes = 16 + sizeof(Units<width>);
    const std::size_t section_rows =
        std::max<std::size_t>(runner.memory() / 8 / row_bytes / runner.cluster().ranks(), 1);
    std::atomic<std::uint64_t> rows = 0;
    const RunMaker runs(runner.cluster().runtime(), settings().runtime.local_store);
    run_job(GroupValues<width>{&query_, &tables, runs, section_rows, &rows}, width, runner, output);
  }

  void run_job(const auto& job, std::size_t width, Runner& runner, OutputFile& output) const {
    const auto pairs =
        job.tables->read([&](auto chunks) { return runner.run(job, std::move(chunks), {.sorted = true}); });
    std::string text = Report::header(query_);
    if (query_.keys.empty() && pairs.stats().pairs == 0) Report(query_, width, text).end_group();
    output.write(text);
    runner.cluster().ranks() == 1 ? print(pairs, width, runner, output)
                                  : print_gathered(pairs, width, runner.cluster(), output);
  }

  static std::string_view bytes_of(const RunValue& run) { return std::get<std::string_view>(run); }
  static std::string_view bytes_of(const auto& /*totals*/) { return {}; }

  void print(const auto& pairs, std::size_t width, Runner& runner, OutputFile& output) const {
    constexpr std::size_t usual_cell = 8;
    ParallelPrinter printer(output, runner.cluster().runtime(), runner.memory());
    printer.print_groups(
        pairs,
        [&](const auto& pair) {
          return usual_cell * query_.aggregates.size() + pair.key.size() + bytes_of(pair.value).size();
        },
        [&](const auto& a, const auto& b) { return Report::is_in(group_in(a.key, query_.keys.size()), b.key); },
        [&](auto first, auto last, std::string& text) { Report(query_, width, text).add_groups(first, last); });
  }

  // On a cluster, one thread formats all rows, because a group's pairs may lie in several pieces and on several ranks.
  // The pieces do not last, so it copies the runs that a median may need again.
  void print_gathered(const auto& pairs, std::size_t width, Cluster& cluster, OutputFile& output) const {
    std::string text;
    Report report(query_, width, text);
    Printer printer(output, cluster.runtime());
    std::optional<std::string> group;
    std::vector<std::tuple<std::string, std::uint32_t, std::string>> runs;
    const auto end_group = [&] {
      while (group && !report.end_group()) {
        for (const auto& [key, place, bytes] : runs) report.add(key, {place, 0, bytes});
      }
      runs.clear();
      printer << std::exchange(text, {});
    };
    gather(cluster, pairs, [&](const auto& piece) {
      for (const auto& [key, value] : piece) {
        if (!group || !Report::is_in(*group, key)) {
          end_group();
          group = report.begin_group(key);
        }
        report.add(key, value);
        if constexpr (std::is_convertible_v<decltype(value), RunValue>) {
          if (!bytes_of(value).empty()) runs.emplace_back(key, std::get<0>(value), bytes_of(value));
        }
      }
    });
    end_group();
    printer.flush();
  }

  Query query_;
  Dialect dialect_;
};

}  // namespace

std::unique_ptr<Subcommand> groupby_command() { return std::make_unique<GroupByCommand>(); }

}  // namespace octad::apps
