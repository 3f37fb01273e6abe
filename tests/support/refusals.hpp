#pragma once

#include <doctest/doctest.h>

#include <string>
#include <utility>
#include <vector>

#include "support/shell.hpp"

namespace octad::test {

/// Each command must fail cleanly, with a message that holds the text beside it.
inline void check_refusals(const Shell& shell, const std::vector<std::pair<std::string, std::string>>& cases) {
  for (const auto& refused : cases) {
    const std::string message = shell.refusal_of(refused.first);
    CAPTURE(refused.first);
    CAPTURE(message);
    CHECK(message.find(refused.second) != std::string::npos);
  }
}

}  // namespace octad::test
