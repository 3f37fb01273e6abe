#pragma once

namespace octad::microbench {

/// Jobs and sorts on input of unlucky shapes. Each reports its time as a multiple of that of as many random bytes.
void register_unlucky();

}  // namespace octad::microbench
