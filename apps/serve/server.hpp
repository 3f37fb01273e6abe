#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>

namespace octad::apps {

struct ServerOptions {
  std::uint16_t port = 8080;
  // Of each run.
  double seconds = 30;
  std::size_t memory = std::size_t{1} << 30;
  std::string_view backend = "auto";
};

/// Serves the page on 127.0.0.1 until SIGINT or SIGTERM. `announce` gets its address once it listens. The process must
/// have no other thread.
void serve(const ServerOptions& options, const std::function<void(std::string_view)>& announce);

}  // namespace octad::apps
