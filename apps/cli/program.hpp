#pragma once

#include <functional>
#include <string_view>

namespace octad::apps {

/// Prints "octad: `message`" on standard error.
void complain(std::string_view message);

/// From now on, `complain` prints nothing.
void keep_quiet();

/// While there is one thread. Calling it again changes nothing.
void prepare_process() noexcept;

/// Prepares the process, runs `body`, and turns an exception into a message and exit status 2.
int run_program(const std::function<int()>& body) noexcept;

}  // namespace octad::apps
