#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <octad/source.hpp>
#include <string_view>

#include "io/filters/filter.hpp"

namespace octad::apps {

/// A compressed format whose files may be a series of frames that each unpack by themselves.
struct FrameFormat {
  /// Returns the size of the frame at the start of some bytes, or 0 unless a whole one is known to lie there.
  std::size_t (*frame_size)(std::string_view);
  std::function<std::unique_ptr<Filter>()> make_filter;
};

/// The workers that unpack frames.
struct FrameWorkers {
  std::size_t count = 1;
  /// Calls a function for each index below a limit.
  std::function<void(std::size_t, const std::function<void(std::size_t)>&)> for_each;
};

/// Returns a reader that unpacks the frames of `from` side by side, a batch at a time, in about `memory` bytes. From
/// the first frame on that is too large or damaged, it is the same as `filtered`.
Reader unpacked_by_frames(Reader from, FrameFormat format, FrameWorkers workers, std::size_t memory);

}  // namespace octad::apps
