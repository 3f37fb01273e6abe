// The Cell paper's six apps as plain serial code: a counting array, simple loops, absl::flat_hash_map and std::sort.
// Each returns one number that stands for its answer.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "image/image.hpp"
#include "numeric/matrix.hpp"

namespace octad::microbench::serial {

/// The sum of each count times its key.
double histogram(const apps::Pixels& pixels);
/// The sum of the centres' coordinates.
double kmeans(const apps::Matrix& points, apps::Matrix centres, unsigned iterations);
/// The slope.
double linreg(const apps::Matrix& points);
/// The number of distinct words, in ASCII.
double wordcount(std::string_view text);
/// The sum of x.
double ep(std::uint64_t pairs);
/// The median.
double sort(std::vector<std::uint64_t> integers);

}  // namespace octad::microbench::serial
