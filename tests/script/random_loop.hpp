#pragma once

#include <cstdint>
#include <string>

namespace octad::test {

/// A script that runs a parfor, and prints all that it leaves. Its arithmetic is exact but for what it prints after
/// "close:". Some fail.
std::string random_loop(std::uint64_t seed);

/// A parfor whose iterations may or may not share elements.
std::string random_subscripts(std::uint64_t seed);

}  // namespace octad::test
