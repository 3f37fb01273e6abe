#pragma once

#include <octad/octad.hpp>

namespace octad::apps {

/// Unpacks gzip and zstd, which it knows by their first bytes.
Reader unpacked(Reader reader);

/// Throws, with advice, for archives that cannot be unpacked and would be misread as text, such as xz and zip.
void refuse_other_archives(Reader& reader);

}  // namespace octad::apps
