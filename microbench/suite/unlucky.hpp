#pragma once

namespace octad::microbench {

/// Registers benchmarks of jobs and sorts on input of unlucky shapes, such as sorted keys or one hot key. Each reports
/// its time as a multiple of the time for random input of the same size.
void register_unlucky();

}  // namespace octad::microbench
