#include "jobs/numeric/clustering.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <random>

#include "jobs/kmeans.hpp"
#include "jobs/runner/devices.hpp"

namespace octad::apps {

namespace {

double squared_distance(std::span<const double> a, std::span<const double> b) {
  double sum = 0;
  for (std::size_t axis = 0; axis < a.size(); ++axis) sum += (a[axis] - b[axis]) * (a[axis] - b[axis]);
  return sum;
}

class Lloyd {
 public:
  Lloyd(Runner& runner, const Matrix& points, Matrix centres)
      : runner_(runner),
        runtime_(runner.cluster().runtime()),
        points_(points),
        centres_(std::move(centres)),
        clusters_(points.rows(), SumUpdates::no_cluster),
        sums_(centres_.rows() * (points.columns + 1)),
        sizes_(centres_.rows()) {}

  /// Runs one iteration, and returns false if no point moved.
  bool iterate() {
    const std::vector<double> panels = centres_in_panels();
    const Moves job{
        {{}, points_.cells, clusters_, panels, points_.columns, static_cast<std::uint32_t>(centres_.rows())}};
    const auto moves = runner_.run_step(on_devices(job), share_of(indices(points_.rows())), 0);
    if (moves.stats().pairs == 0) return false;
    gather(
        runner_.cluster(), moves, [this](const auto& some) { apply_moves(some); }, Cluster::everyone);
    move_centres();
    for (std::uint32_t cluster = 0; cluster < sizes_.size(); ++cluster) {
      if (sizes_[cluster] == 0 && !refill(cluster)) break;
    }
    return true;
  }

  Clustering finish(std::uint64_t iterations) && {
    const double inertia = parallel_reduce(
        runtime_, points_.rows(), 0.0, [&](std::size_t point) { return squared_error(point); }, std::plus<>{});
    return {std::move(centres_), std::move(sizes_), iterations, finite(inertia)};
  }

 private:
  [[nodiscard]] double squared_error(std::size_t point) const {
    return squared_distance(points_.row(point), centres_.row(clusters_[point]));
  }

  // The last panel is filled up with centres that no point is near.
  [[nodiscard]] std::vector<double> centres_in_panels() const {
    constexpr std::size_t width = Moves::panel;
    std::vector<double> panels((centres_.rows() + width - 1) / width * width * centres_.columns,
                               std::numeric_limits<double>::infinity());
    for (std::size_t centre = 0; centre < centres_.rows(); ++centre) {
      for (std::size_t axis = 0; axis < centres_.columns; ++axis) {
        panels[(centre / width * centres_.columns + axis) * width + centre % width] = centres_.row(centre)[axis];
      }
    }
    return panels;
  }

  void apply_moves(const auto& moves) {
    const SumUpdates job{points_.cells, clusters_, points_.columns, sizes_.size()};
    for (const auto& [key, change] : runner_.run_on(runtime_, "update", job, moves)) sums_[key] += change;
  }

  void move_centres() {
    const std::size_t dimensions = points_.columns;
    parallel_for(runtime_, sizes_.size(), [&](std::size_t cluster) {
      const ExactSum* const sums = &sums_[cluster * (dimensions + 1)];
      const double size = sums[dimensions].value();
      sizes_[cluster] = static_cast<std::uint64_t>(size);
      for (std::size_t axis = 0; axis < dimensions && size != 0; ++axis)
        centres_.row(cluster)[axis] = finite(sums[axis].value() / size);
    });
  }

  // Moves the point that is farthest from its centre into an empty cluster, and returns false if there is none. It
  // takes only from a cluster whose points differ, or rounding could pass equal points back and forth for ever.
  bool refill(std::uint32_t empty) {
    std::vector<std::span<const double>> examples(sizes_.size());
    std::vector<bool> mixed(sizes_.size());
    for (std::size_t point = 0; point < points_.rows(); ++point) {
      std::span<const double>& example = examples[clusters_[point]];
      if (example.empty()) example = points_.row(point);
      if (!std::ranges::equal(example, points_.row(point))) mixed[clusters_[point]] = true;
    }
    std::vector<Pair<std::uint64_t, std::uint32_t>> farthest;
    for (std::size_t point = 0; point < points_.rows(); ++point) {
      if (mixed[clusters_[point]] && (farthest.empty() || squared_error(point) > squared_error(farthest[0].key)))
        farthest = {{point, empty}};
    }
    apply_moves(farthest);
    move_centres();
    return !farthest.empty();
  }

  Runner& runner_;
  Runtime& runtime_;
  const Matrix& points_;
  std::shared_ptr<const void> kept_points_ = keep_on_devices(runtime_, points_.cells);
  Matrix centres_;
  std::vector<std::uint32_t> clusters_;  // The cluster of each point.
  std::vector<ExactSum> sums_;           // Indexed by the keys of `SumUpdates`.
  std::vector<std::uint64_t> sizes_;
};

}  // namespace

// The distributions of <random> are avoided, because they differ between standard libraries.
std::vector<std::size_t> seed_rows(Runtime& runtime, const Matrix& points, std::size_t count, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  std::vector<std::size_t> rows{random() % points.rows()};
  std::vector<double> distances(points.rows(), std::numeric_limits<double>::infinity());
  std::vector<double> running(points.rows());
  while (rows.size() < count) {
    parallel_for(runtime, points.rows(), [&](std::size_t point) {
      distances[point] = std::min(distances[point], squared_distance(points.row(point), points.row(rows.back())));
    });
    std::partial_sum(distances.begin(), distances.end(), running.begin());
    const double drawn = std::ldexp(static_cast<double>(random() >> 11), -53) * finite(running.back());
    rows.push_back(
        static_cast<std::size_t>(std::upper_bound(running.begin(), running.end() - 1, drawn) - running.begin()));
  }
  return rows;
}

Clustering cluster(Runner& runner, const Matrix& points, Matrix centres, std::uint64_t max_iterations) {
  Lloyd lloyd(runner, points, std::move(centres));
  std::uint64_t iterations = 1;
  while (lloyd.iterate() && iterations < max_iterations) ++iterations;
  runner.end_steps();
  return std::move(lloyd).finish(iterations);
}

}  // namespace octad::apps
