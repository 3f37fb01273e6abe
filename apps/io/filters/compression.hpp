#pragma once

#include <cstddef>
#include <cstdint>
#include <octad/octad.hpp>

#include "io/filters/frames.hpp"

namespace octad::apps {

/// Unpacks gzip and zstd, which it knows by their first bytes. It refuses a zstd window of over `memory` bytes. With
/// several `workers`, it reads far ahead, and unpacks the frames of zstd and bgzip side by side.
Source unpacked(Reader reader, std::size_t memory = SIZE_MAX, const FrameWorkers& workers = {});

/// Throws, with advice, for archives that cannot be unpacked and would be misread as text, such as xz and zip.
void refuse_other_archives(Reader& reader);

}  // namespace octad::apps
