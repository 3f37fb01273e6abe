#pragma once

#include <functional>

namespace octad::apps {

/// While there is one thread. Calling it again changes nothing.
void prepare_process() noexcept;

/// Prepares the process, runs `body`, and turns an exception into a message and exit status 2.
int run_program(const std::function<int()>& body) noexcept;

}  // namespace octad::apps
