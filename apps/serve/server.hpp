#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>

namespace octad::apps {

struct ServerOptions {
  std::uint16_t port = 8080;
  // These three apply to each run of a script.
  double seconds = 30;
  std::size_t memory = std::size_t{1} << 30;
  std::string_view backend = "auto";
};

/// Serves the page on 127.0.0.1 until SIGINT or SIGTERM, and calls `announce` with its address once it is listening.
/// The process must have no other thread, since it forks for each run.
void serve(const ServerOptions& options, const std::function<void(std::string_view)>& announce);

}  // namespace octad::apps
