#include "apps/serial.hpp"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>
#include <string>

namespace octad::microbench::serial {
namespace {

std::size_t nearest(std::span<const double> point, const apps::Matrix& centres) {
  std::size_t best = 0;
  double least = std::numeric_limits<double>::infinity();
  const double* centre = centres.cells.data();
  for (std::size_t index = 0, count = centres.rows(); index < count; ++index) {
    double distance = 0;
    for (const double coordinate : point) {
      const double gap = coordinate - *centre++;
      distance += gap * gap;
    }
    if (distance < least) least = distance, best = index;
  }
  return best;
}

}  // namespace

double histogram(const apps::Pixels& pixels) {
  std::array<std::uint64_t, 768> counts{};
  for (const apps::Pixel pixel : pixels) {
    ++counts[pixel.red];
    ++counts[256U + pixel.green];
    ++counts[512U + pixel.blue];
  }
  double answer = 0;
  for (std::size_t key = 0; key < counts.size(); ++key) answer += static_cast<double>(key * counts[key]);
  return answer;
}

double kmeans(const apps::Matrix& points, apps::Matrix centres, unsigned iterations) {
  for (; iterations != 0; --iterations) {
    apps::Matrix sums{centres.columns, std::vector<double>(centres.cells.size())};
    std::vector<double> sizes(centres.rows());
    for (std::size_t point = 0, count = points.rows(); point < count; ++point) {
      const std::size_t cluster = nearest(points.row(point), centres);
      for (std::size_t axis = 0; axis < points.columns; ++axis) sums.row(cluster)[axis] += points.row(point)[axis];
      ++sizes[cluster];
    }
    for (std::size_t cell = 0; cell < sums.cells.size(); ++cell)
      centres.cells[cell] = sums.cells[cell] / sizes[cell / sums.columns];
  }
  return std::reduce(centres.cells.begin(), centres.cells.end());
}

double linreg(const apps::Matrix& points) {
  std::array<double, 5> sums{};
  auto& [x, y, xx, xy, yy] = sums;
  for (std::size_t at = 0; at < points.cells.size(); at += 2) {
    x += points.cells[at];
    y += points.cells[at + 1];
    xx += points.cells[at] * points.cells[at];
    xy += points.cells[at] * points.cells[at + 1];
    yy += points.cells[at + 1] * points.cells[at + 1];
  }
  const auto count = static_cast<double>(points.rows());
  return yy < 0 ? 0 : (count * xy - x * y) / (count * xx - x * x);
}

double wordcount(std::string_view text) {
  const auto has_letter = [text](std::size_t at) {
    return at < text.size() &&
           (static_cast<unsigned>((text[at] | ' ') - 'a') < 26 || static_cast<unsigned>(text[at] - '0') < 10);
  };
  absl::flat_hash_map<std::string, std::uint64_t> counts;
  std::string word;
  for (std::size_t at = 0; at < text.size(); ++at) {
    word.clear();
    for (; has_letter(at) || (!word.empty() && has_letter(at + 1) && text[at] == '\''); ++at)
      word += static_cast<char>(text[at] | ' ');
    if (!word.empty()) ++counts[word];
  }
  return static_cast<double>(counts.size());
}

double ep(std::uint64_t pairs) {
  std::uint64_t state = 271828183;
  const auto uniform = [&] {
    return static_cast<double>(static_cast<std::int64_t>((state *= 1220703125) % (std::uint64_t{1} << 46))) * 0x1p-45 -
           1;
  };
  double sum_x = 0;
  double sum_y = 0;
  std::array<std::uint64_t, 10> rings{};
  for (; pairs != 0; --pairs) {
    const double x = uniform();
    const double y = uniform();
    const double square = x * x + y * y;
    if (square > 1) continue;
    const double factor = std::sqrt(-2 * std::log(square) / square);
    sum_x += x * factor;
    sum_y += y * factor;
    ++rings[static_cast<unsigned>(std::max(std::abs(x), std::abs(y)) * factor)];
  }
  return rings[0] != 0 && std::isfinite(sum_y) ? sum_x : 0;
}

double sort(std::vector<std::uint64_t> integers) {
  std::sort(integers.begin(), integers.end());
  return static_cast<double>(integers[integers.size() / 2]);
}

}  // namespace octad::microbench::serial
