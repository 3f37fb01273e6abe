#include <doctest/doctest.h>
#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <random>

#include "support/refusals.hpp"
#include "support/setups.hpp"

namespace octad::test {
namespace {

std::string on_ranks(int ranks) { return OCTAD_MPIEXEC " -n " + std::to_string(ranks) + " octad-mpi "; }

/// Makes a CSV table with a title, line ends in quotes, missing values, and a byte that is not UTF-8.
std::string table_of(std::size_t rows, std::uint64_t seed) {
  std::mt19937_64 random(first_seed() + seed);
  std::string text = "\xEF\xBB\xBFreport\nname,x,y\n";
  for (std::size_t row = 0; row < rows; ++row) {
    const auto name = random() % 40;
    const auto x = random() % 9000;
    text += random() % 3 == 0 ? fmt::format("\"n{},1,2\nb,3,4\n\"", name)
            : row == rows - 9 ? "caf\xE9"
                              : fmt::format("n{}", name);
    text += random() % 50 == 0 ? fmt::format(",{}.5,\n", x) : fmt::format(",{}.5,{}\n", x, random() % 99);
  }
  return text;
}

void check_same(const Shell& shell, int ranks, const std::string& command) {
  CAPTURE(command);
  const Shell::Outcome alone = shell.run("octad " + command);
  const Shell::Outcome shared = shell.run(on_ranks(ranks) + command);
  CHECK(shared.status == alone.status);
  CHECK((shared.out == alone.out));
  // The launcher adds words of its own to an error.
  CHECK((alone.status == 0 ? shared.errors : shared.errors.substr(0, alone.errors.size())) == alone.errors);
  CHECK(shared.errors.find("octad: ", alone.errors.size()) == std::string::npos);
}

TEST_CASE("octad-mpi prints what octad does, warnings too") {
  const Shell shell;
  shell.write("a", table_of(20'000, 1));
  shell.write("b", table_of(3'000, 2));
  std::string log = "no request\n";
  for (int line = 0; line < 3000; ++line)
    log += fmt::format("c{} - - [t] \"GET /{} HTTP/1.1\" 200 1\n", line % 17, line % 101);
  shell.write("log", log);
  shell.write("integers", table_of(3'000, 3).substr(0, 40'000));
  shell.run("gzip -k b");
  for (const char* const command :
       {"wordcount a b.gz", "count --top 9 b a", "sort a b", "sort -s -t, -k3,3n a b.gz b", "sort -u -k1,1 - a <b",
        "sort --binary u64 integers", "groupby -k name -a count,median:x,stddev:y,distinct:x a b.gz", "pageviews log",
        "kmeans -k 5 a b.gz b", "kmeans -k 2 --init-rows 4,21001 --columns x a b", "ep --class S", "count /dev/null"})
    check_same(shell, 3, command);
}

TEST_CASE("an error is told once, with the first bad line, and leaves the old output") {
  const Shell shell;
  shell.write("late", table_of(9'000, 1) + "n1,oops,1\n");
  shell.write("early", "name,x,y\nn1,oops,1\n" + table_of(9'000, 2));
  shell.write("long", std::string(9000, '\n') + std::string(5 << 20, 'x'));
  shell.write("out", "old");
  for (const char* const command : {"groupby -k name -a sum:x late early -o out", "count --memory 32M long -o out",
                                    "pageviews late -o out", "count late -o no/such", "count missing", "count --top x"})
    check_same(shell, 3, command);
  CHECK(shell.read("out") == "old");
  // The ranks get different options through a shell, since Open MPI 5.0's launcher crashes on a list of programs.
  const std::string differing =
      OCTAD_MPIEXEC " -n 2 sh -c 'exec octad-mpi count late --top $(echo ${OMPI_COMM_WORLD_RANK:-$PMI_RANK} | tr 1 x)'";
  check_refusals(shell, {{on_ranks(2) + "count late -", "only the first file"},
                         {differing, "another rank refused"},
                         {on_ranks(2) + "match a", "no such command"}});
}

TEST_CASE("a killed rank fails the run, and leaves the old output") {
  const Shell shell;
  shell.write("out", "old");
  // Rank 0 has taken in far more than a pipe holds, so the job is under way.
  const std::string feed = "(seq 500000; kill -KILL $(cat pid.1)) >pipe & ";
  const std::string rank = "sh -c 'echo $$ >pid.${OMPI_COMM_WORLD_RANK:-$PMI_RANK}; exec octad-mpi sort pipe -o out'";
  CHECK(shell.run("mkfifo pipe; " + feed + OCTAD_MPIEXEC " -n 2 " + rank).status != 0);
  CHECK(shell.read("out") == "old");
  CHECK(shell.output_of("ls -A | grep -c octad- || true") == "0\n");
}

TEST_CASE("the statistics are those of all ranks") {
  const Shell shell;
  const Shell::Outcome outcome =
      shell.run("seq 100000 >text; " + on_ranks(2) + "count --workers 1 --stats --stats-json json --trace trace text");
  CHECK(outcome.errors.c_str() == doctest::Contains("2 ranks sent"));
  const auto stats = nlohmann::json::parse(shell.read("json"));
  CHECK(stats["workers"] == 2);
  CHECK(stats["groups"] == 100'000);
  CHECK(stats["sent_bytes"] > 100'000);
  CHECK(stats["map_balance"] < 1.1);
  CHECK(stats["reduce_balance"] < 1.1);
  CHECK(shell.run("octad-microbench predict --bandwidth none trace").status == 0);
}

}  // namespace
}  // namespace octad::test
