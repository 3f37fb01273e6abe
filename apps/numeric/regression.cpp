#include "numeric/regression.hpp"

#include <algorithm>

#include "devices.hpp"
#include "jobs/linreg.hpp"

namespace octad::apps {

namespace {

double typical(const Matrix& points, std::size_t column) {
  constexpr std::size_t sample_size = 255;
  std::vector<double> sample(std::min(points.rows(), sample_size));
  for (std::size_t i = 0; i < sample.size(); ++i) sample[i] = points.row(i * points.rows() / sample.size())[column];
  std::ranges::sort(sample);
  return sample[sample.size() / 2];
}

}  // namespace

Line fit_line(Runner& runner, const Matrix& points) {
  if (points.rows() == 0) throw Error("no row has both x and y");
  const Moments job{{typical(points, 0), typical(points, 1)}};
  std::array<long double, Moments::keys> sums{};
  for (const auto& [key, sum] : runner.run(on_devices(job), blocks(points.cells, Moments::block_cells)))
    sums.at(key) = finite(sum.value());

  const auto count = static_cast<long double>(points.rows());
  const long double x = sums[Moments::x] / count;
  const long double y = sums[Moments::y] / count;
  const long double xx = sums[Moments::xx] - count * x * x;
  const long double xy = sums[Moments::xy] - count * x * y;
  const long double yy = sums[Moments::yy] - count * y * y;
  if (xx <= 0) throw Error("x is constant, so no line fits");
  const long double slope = xy / xx;
  return {.slope = finite(static_cast<double>(slope)),
          .intercept = finite(static_cast<double>(job.origin[1] - slope * job.origin[0] + (y - slope * x))),
          .r2 = yy <= 0 ? 1 : std::min(static_cast<double>(slope * xy / yy), 1.0)};
}

}  // namespace octad::apps
