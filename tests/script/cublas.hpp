#pragma once

#include <atomic>
#include <functional>

namespace octad::test {

/// The stand-in for cuBLAS calls this to queue its work on a stream. Until it is set, the stand-in refuses to start.
extern std::function<int(void*, std::function<void()>)> queue_for_cublas;
/// How many handles it has made.
extern std::atomic<int> cublas_handles;

}  // namespace octad::test
