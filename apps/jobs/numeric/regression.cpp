#include "jobs/numeric/regression.hpp"

#include <algorithm>
#include <cmath>

#include "jobs/linreg.hpp"
#include "jobs/runner/devices.hpp"

namespace octad::apps {

namespace {

double sampled_median(const Matrix& points, std::size_t column) {
  constexpr std::size_t sample_size = 255;
  std::vector<double> sample(std::min(points.rows(), sample_size));
  for (std::size_t i = 0; i < sample.size(); ++i) sample[i] = points.row(i * points.rows() / sample.size())[column];
  std::ranges::sort(sample);
  return sample[sample.size() / 2];
}

/// Returns the exponent of the power of two to divide a column by if its squares might leave a double's range, or 0.
int rescaling_exponent(const Matrix& points, std::size_t column) {
  constexpr int safe_exponent = 300;
  int exponent = 0;
  std::frexp(sampled_median(points, column), &exponent);
  return std::abs(exponent) > safe_exponent ? exponent : 0;
}

Line fit_rescaled(Runner& runner, Matrix points, std::array<int, 2> exponents) {
  for (std::size_t cell = 0; cell < points.cells.size(); ++cell)
    points.cells[cell] = finite(std::ldexp(points.cells[cell], -exponents[cell % 2]));
  const Line line = fit_line(runner, points);
  return {finite(std::ldexp(line.slope, exponents[1] - exponents[0])), finite(std::ldexp(line.intercept, exponents[1])),
          line.r2};
}

}  // namespace

Line fit_line(Runner& runner, const Matrix& points) {
  if (points.rows() == 0) throw Error("no row has both x and y");
  if (const std::array exponents{rescaling_exponent(points, 0), rescaling_exponent(points, 1)};
      exponents != std::array{0, 0})
    return fit_rescaled(runner, points, exponents);
  const Moments job{{sampled_median(points, 0), sampled_median(points, 1)}};
  const std::size_t cells =
      runner.options().backend == Backend::cuda ? Moments::device_block_cells : Moments::block_cells;
  std::array<long double, Moments::keys> sums{};
  for (const auto& [key, sum] : runner.run(on_devices(job), blocks(points.cells, cells)))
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
