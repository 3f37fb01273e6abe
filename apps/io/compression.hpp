#pragma once

#include <octad/octad.hpp>

namespace octad::apps {

/// Unpacks gzip and zstd, which it knows by their first bytes, and refuses other archives by name.
Reader unpacked(Reader reader);

}  // namespace octad::apps
