#pragma once

#include <cstdint>
#include <string>

namespace octad::test {

/// Makes a script that runs a parfor and prints every variable afterwards. Its arithmetic is exact, except in what it
/// prints after "close:". Some of these scripts fail.
std::string random_loop(std::uint64_t seed);

/// Makes a parfor whose iterations may or may not share elements.
std::string random_subscripts(std::uint64_t seed);

}  // namespace octad::test
