#pragma once

#include <octad/error.hpp>
#include <string>

#include "script/compile/kernel.hpp"
#include "script/script.hpp"

namespace octad::test {

/// A machine with one thread and no compiler. It keeps the source of the last loop that could have been compiled.
struct PlainMachine final : script::Machine {
  [[nodiscard]] bool is_device() const override { return wants_device_code; }
  script::CompiledKernel compile(const script::Kernel& kernel) override {
    source = kernel.source;
    return {};
  }
  void side_by_side(std::size_t count, const std::function<void(std::size_t)>& body) override {
    for (std::size_t i = 0; i < count; ++i) body(i);
  }
  bool multiply_on_device(const script::Matrix&, const script::Matrix&, script::Matrix&) override { return false; }

  bool wants_device_code = false;
  std::string source;
};

/// Runs a script, and keeps its output, its error and the counts of its loops.
struct ScriptOutcome {
  ScriptOutcome(std::string_view code, script::Machine& machine, const script::Settings& settings) {
    script::LoopCounts counts;
    const auto output = [&](script::Channel channel, std::string_view said) {
      if (channel == script::Channel::text) text += said;
      if (channel == script::Channel::warning) warnings += said;
      if (channel == script::Channel::plot) plot = said;
    };
    try {
      script::run_script(code, machine, output, settings, counts);
    } catch (const Error& failure) {
      error = failure.what();
    }
    compiled = counts.compiled;
    interpreted = counts.interpreted;
  }

  std::string text;
  std::string warnings;
  std::string plot;
  std::string error;
  std::size_t compiled = 0;
  std::size_t interpreted = 0;
};

inline ScriptOutcome interpreted(std::string_view code) {
  PlainMachine machine;
  return {code, machine, {script::Compiling::never}};
}

}  // namespace octad::test
