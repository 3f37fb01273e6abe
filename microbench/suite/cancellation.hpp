#pragma once

namespace octad::microbench {

/// Large jobs and sorts, cancelled at moments that are spread over their length. Each reports how soon it ended.
void register_cancellation();

}  // namespace octad::microbench
