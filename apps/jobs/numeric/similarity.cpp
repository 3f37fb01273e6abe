#include "jobs/numeric/similarity.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <numeric>

#include "jobs/numeric/products.hpp"

namespace octad::apps {

namespace {

std::tuple<double, std::uint32_t, std::uint32_t> rank_of(const Similarity& pair) {
  return {-pair.cosine, pair.first, pair.second};
}

/// Scales a row by a power of two, which rounds nothing and keeps its squares in range. Returns the sum of its squares.
double rescale(std::span<double> row) {
  int exponent = 0;
  std::frexp(std::ranges::max(row, {}, [](double cell) { return std::abs(cell); }), &exponent);
  for (double& cell : row) cell = std::ldexp(cell, -exponent);
  return std::inner_product(row.begin(), row.end(), row.begin(), 0.0);
}

/// The best pairs so far. Any worker may add to them.
class TopPairs {
 public:
  explicit TopPairs(std::uint64_t top) : top_(top) {}

  /// A pair with a lower cosine than this cannot be among the best.
  [[nodiscard]] double least() const { return least_.load(std::memory_order_relaxed); }

  void add(const std::vector<Similarity>& pairs) {
    const std::lock_guard lock(mutex_);
    pairs_.insert(pairs_.end(), pairs.begin(), pairs.end());
    if (pairs_.size() / 2 <= top_) return;
    const auto cut = pairs_.begin() + static_cast<std::ptrdiff_t>(top_);
    std::ranges::nth_element(pairs_, cut, {}, rank_of);
    least_ = cut->cosine;
    pairs_.erase(cut, pairs_.end());
  }

  std::vector<Similarity> ranked(Runtime& runtime) && {
    sort_by_key(runtime, pairs_, rank_of);
    pairs_.resize(std::min<std::uint64_t>(pairs_.size(), top_));
    return std::move(pairs_);
  }

 private:
  std::uint64_t top_;
  std::atomic<double> least_ = -1;
  std::mutex mutex_;
  std::vector<Similarity> pairs_;
};

}  // namespace

std::vector<Similarity> most_similar(Runner& runner, Matrix rows, std::uint64_t top) {
  if (rows.rows() > UINT32_MAX) throw Error("there are too many rows to compare");
  Runtime& runtime = runner.cluster().runtime();
  std::vector<double> squares(rows.rows());
  parallel_for(runtime, rows.rows(), [&](std::size_t row) { squares[row] = rescale(rows.row(row)); });

  TopPairs best(top);
  multiply_rows(runner, rows, rows, Wanted::upper_triangle, [&](const Band& band) {
    parallel_for(runtime, band.cells.rows(), [&](std::size_t row) {
      const auto first = static_cast<std::uint32_t>(band.first_row + row);
      const std::span<const double> products = band.cells.row(row);
      const double least = best.least();
      std::vector<Similarity> found;
      for (std::uint32_t second = first + 1; second < squares.size(); ++second) {
        const double lengths = std::sqrt(squares[first] * squares[second]);
        const double cosine = lengths == 0 ? 0 : std::clamp(products[second - band.first_column] / lengths, -1.0, 1.0);
        if (cosine >= least) found.push_back({cosine, first, second});
      }
      best.add(found);
    });
  });
  runner.end_steps();
  return std::move(best).ranked(runtime);
}

}  // namespace octad::apps
