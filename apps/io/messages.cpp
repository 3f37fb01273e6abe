#include "io/messages.hpp"

#include <cstdio>

namespace octad::apps {
namespace {

bool is_quiet = false;

}  // namespace

void complain(std::string_view message) {
  if (!is_quiet) std::fprintf(stderr, "octad: %.*s\n", static_cast<int>(message.size()), message.data());
}

void set_quiet(bool quiet) { is_quiet = quiet; }

}  // namespace octad::apps
