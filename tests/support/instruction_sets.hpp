#pragma once

#include <doctest/doctest.h>
#include <hwy/targets.h>

#include <string>

namespace octad::test {

/// Calls `check` with the vector code held to each instruction set that this CPU has, the portable one too.
void for_each_instruction_set(auto check) {
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    CAPTURE(std::string(hwy::TargetName(target)));
    hwy::SetSupportedTargetsForTest(target);
    check();
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace octad::test
