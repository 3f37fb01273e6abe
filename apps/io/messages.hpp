#pragma once

#include <string_view>

namespace octad::apps {

/// Prints "octad: `message`" on standard error, without allocating.
void complain(std::string_view message);

/// While the process is quiet, `complain` prints nothing. Under MPI, all ranks but the first are quiet.
void set_quiet(bool quiet);

}  // namespace octad::apps
