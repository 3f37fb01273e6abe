#pragma once

namespace octad::microbench {

/// Measures the bytes that all this machine's workers read and write in a second, by copying far more than the caches
/// hold.
double measure_bandwidth();

}  // namespace octad::microbench
