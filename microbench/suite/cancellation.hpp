#pragma once

namespace octad::microbench {

/// Registers benchmarks that cancel large jobs and sorts at moments spread over their length. Each reports how soon the
/// call ended.
void register_cancellation();

}  // namespace octad::microbench
