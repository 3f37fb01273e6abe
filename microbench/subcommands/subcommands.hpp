#pragma once

#include <memory>

#include "cli/subcommand.hpp"
#include "output/formats.hpp"

namespace octad::microbench {

std::unique_ptr<apps::Subcommand> run_command();
std::unique_ptr<apps::Subcommand> sweep_command();
std::unique_ptr<apps::Subcommand> compare_command();
std::unique_ptr<apps::Subcommand> paper_command();
std::unique_ptr<apps::Subcommand> suite_command();
std::unique_ptr<apps::Subcommand> predict_command();
std::unique_ptr<apps::Subcommand> tune_command();
std::unique_ptr<apps::Subcommand> stream_command();

inline apps::Option format_option(Format& format) {
  return {"format", 0, "table|csv|json", "of the output (default: table)",
          [&format](std::string_view text) { format = static_cast<Format>(apps::parse_choice(text, format_names)); }};
}

}  // namespace octad::microbench
