#include "jobs/groupby.hpp"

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
    return Options{{"keys", 'k', "COL,...", "the columns to group by", add_keys},
                   {"aggregates", 'a', "AGG,...", "count, or sum mean min max stddev median distinct, then :COL",
                    add_aggregates}} +
           table_options(dialect_);
  }

 private:
  std::vector<std::string> files_among(std::vector<std::string> operands) override {
    if (query_.keys.empty() || query_.aggregates.empty()) throw Error("groupby needs -k COL and -a AGG");
    return operands;
  }

  void execute(const InputFiles& files, Runner& runner, OutputFile& output) override {
    execute_from<0>(files, runner, output);
  }

  // Runs the `GroupBy` job of the least `width` that has room for the query's numeric columns, or the widest one.
  template <std::size_t width>
  void execute_from(const InputFiles& files, Runner& runner, OutputFile& output) const {
    if constexpr (width < max_totals_width) {
      if (width < query_.numeric.size()) return execute_from<width + 1>(files, runner, output);
    }
    Tables tables(files, runner, dialect_, {.names = query_.names, .only_text = query_.only_text()});
    print(runner, output, tables.read([&](auto chunks) {
      return runner.run(GroupBy<width>{&query_, &tables}, std::move(chunks), {.sorted = true});
    }));
  }

  void print(Runner& runner, OutputFile& output, const auto& pairs) const {
    output.write(Report::header(query_));
    if (runner.cluster().ranks() != 1) return print_gathered(runner.cluster(), output, pairs);
    const auto starts_group = [&](const auto& pair) { return Report::group_size(query_, pair.key) == pair.key.size(); };
    ParallelPrinter printer(output, runner.cluster().runtime(), runner.options().memory);
    printer.print_groups(pairs, starts_group, [&](auto first, auto last, std::string& text) {
      Report report(query_, text);
      for (; first != last; ++first) report.add(first->key, first->value.rows, first->value.summaries);
      report.end_group();
    });
  }

  // On a cluster, one thread formats all rows, because a group's pairs may lie in several pieces and on several ranks.
  void print_gathered(Cluster& cluster, OutputFile& output, const auto& pairs) const {
    std::string text;
    Report report(query_, text);
    Printer printer(output);
    gather(cluster, pairs, [&](const auto& piece) {
      for (const auto& [key, totals] : piece) {
        report.add(key, totals.rows, totals.summaries);
        if (!text.empty()) printer << text;
        text.clear();
      }
      report.copy_group();
    });
    report.end_group();
    (printer << text).flush();
  }

  Query query_;
  Dialect dialect_;
};

}  // namespace

std::unique_ptr<Subcommand> groupby_command() { return std::make_unique<GroupByCommand>(); }

}  // namespace octad::apps
