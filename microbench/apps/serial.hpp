// The Cell paper's six apps as plain serial code: a counting array, simple loops, absl::flat_hash_map and std::sort.
// Each returns one number that stands for its answer.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "formats/csv/matrix.hpp"
#include "formats/image/image.hpp"

namespace octad::microbench::serial {

/// Returns the sum of each count times its key.
double histogram(const apps::Pixels& pixels);
/// Returns the sum of the centres' coordinates.
double kmeans(const apps::Matrix& points, apps::Matrix centres, unsigned iterations);
/// Returns the slope of the fitted line.
double linreg(const apps::Matrix& points);
/// Returns the number of distinct words in ASCII text.
double wordcount(std::string_view text);
/// Returns the sum of the x of all the Gaussian pairs.
double ep(std::uint64_t pairs);
/// Returns the median.
double sort(std::vector<std::uint64_t> integers);

}  // namespace octad::microbench::serial
