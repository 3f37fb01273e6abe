#pragma once

#include <memory>

#include "cli/subcommand.hpp"

namespace octad::microbench {

std::unique_ptr<apps::Subcommand> run_command();
std::unique_ptr<apps::Subcommand> sweep_command();
std::unique_ptr<apps::Subcommand> compare_command();
std::unique_ptr<apps::Subcommand> paper_command();
std::unique_ptr<apps::Subcommand> report_command();
std::unique_ptr<apps::Subcommand> diff_command();
std::unique_ptr<apps::Subcommand> suite_command();
std::unique_ptr<apps::Subcommand> predict_command();
std::unique_ptr<apps::Subcommand> tune_command();
std::unique_ptr<apps::Subcommand> stream_command();
std::unique_ptr<apps::Subcommand> tasks_command();

}  // namespace octad::microbench
