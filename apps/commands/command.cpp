#include "commands/command.hpp"

#include <optional>

#include "commands/session.hpp"

namespace octad::apps {

int Command::run(std::vector<std::string> operands) {
  std::vector<std::string> files = files_among(std::move(operands));
  if (help().operands.empty()) files = {"/dev/null"};  // Nobody is typing its input.
  Cluster cluster = make_cluster(settings_.runtime);
  if (cluster.rank() != 0) settings_.discard_outputs();
  std::optional<Session> session;
  cluster.together([&] { execute(session.emplace(cluster, std::string(help().name), settings_, std::move(files))); });
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): else that has thrown.
  return session->finish();
}

}  // namespace octad::apps
