#pragma once

#include <functional>

namespace octad::apps {

/// Sets up signals, descriptors and the environment. Call it before any thread starts; a second call changes nothing.
void prepare_process() noexcept;

/// Prepares the process, runs `body`, and turns an exception into a message and exit status 2.
int run_program(const std::function<int()>& body) noexcept;

}  // namespace octad::apps
