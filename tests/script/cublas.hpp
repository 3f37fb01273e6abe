#pragma once

#include <functional>

namespace octad::test {

/// How the stand-in for cuBLAS queues its work on a stream. Until it is set, the stand-in does not start.
extern std::function<int(void*, std::function<void()>)> queue_for_cublas;

}  // namespace octad::test
