#include "jobs/numeric/similarity.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <numeric>
#include <variant>

#include "jobs/numeric/products.hpp"

namespace octad::apps {

namespace {

using Rank = std::tuple<double, std::uint32_t, std::uint32_t>;

Rank rank_of(const Similarity& pair) { return {-pair.cosine, pair.first, pair.second}; }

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

/// The rows to compare.
class Cosines {
 public:
  Cosines(Runtime& runtime, Matrix rows) : rows_(std::move(rows)), squares_(rows_.rows()) {
    parallel_for(runtime, rows_.rows(), [&](std::size_t row) { squares_[row] = rescale(rows_.row(row)); });
  }

  void for_each_band(Runner& runner, const std::function<void(const Band&)>& take) const {
    multiply_rows(runner, rows_, rows_, Wanted::upper_triangle, take);
    runner.end_steps();
  }

  /// Calls `visit` with the pair of a band's row and each later row.
  void for_each_pair(const Band& band, std::size_t row, auto visit) const {
    const auto first = static_cast<std::uint32_t>(band.first_row + row);
    const std::span<const double> products = band.cells.row(row);
    for (std::uint32_t second = first + 1; second < squares_.size(); ++second) {
      const double lengths = std::sqrt(squares_[first] * squares_[second]);
      visit(Similarity{lengths == 0 ? 0 : std::clamp(products[second - band.first_column] / lengths, -1.0, 1.0), first,
                       second});
    }
  }

 private:
  Matrix rows_;
  std::vector<double> squares_;
};

std::vector<Similarity> rank_in_memory(Runner& runner, const Cosines& cosines, std::uint64_t top) {
  Runtime& runtime = runner.cluster().runtime();
  TopPairs best(top);
  cosines.for_each_band(runner, [&](const Band& band) {
    parallel_for(runtime, band.cells.rows(), [&](std::size_t row) {
      const double least = best.least();
      std::vector<Similarity> found;
      cosines.for_each_pair(band, row, [&](const Similarity& pair) {
        if (pair.cosine >= least) found.push_back(pair);
      });
      best.add(found);
    });
  });
  return std::move(best).ranked(runtime);
}

// The pairs come from the one item of a sorted job, which spills them.
void rank_by_job(Runner& runner, const Cosines& cosines, std::uint64_t top,
                 const std::function<void(std::span<const Similarity>)>& take) {
  const auto job = map_only<Rank, std::monostate>([&](std::size_t /*only*/, auto& emit) {
    cosines.for_each_band(runner, [&](const Band& band) {
      for (std::size_t row = 0; row < band.cells.rows(); ++row)
        cosines.for_each_pair(band, row, [&](const Similarity& pair) { emit(rank_of(pair), {}); });
    });
  });
  std::vector<Similarity> some;
  const auto pass_on = [&](const auto& piece) {
    constexpr std::size_t at_a_time = 1 << 16;
    for (auto pair = piece.begin(); pair != piece.end() && top != 0;) {
      for (some.clear(); pair != piece.end() && top != 0 && some.size() < at_a_time; ++pair, --top)
        some.push_back({-std::get<0>(pair->key), std::get<1>(pair->key), std::get<2>(pair->key)});
      take(some);
    }
  };
  const RunOptions options{.sorted = true, .memory = runner.memory() / 4 * 3};
  pass_on(runner.run_on(runner.cluster().runtime(), "rank", job, indices(1), options, std::ref(pass_on)));
}

}  // namespace

void most_similar(Runner& runner, Matrix rows, std::uint64_t top,
                  const std::function<void(std::span<const Similarity>)>& take) {
  const std::uint64_t count = rows.rows();
  if (count > UINT32_MAX) throw Error("there are too many rows to compare");
  const Cosines cosines(runner.cluster().runtime(), std::move(rows));
  // The best pairs are cut back when they are twice too many, and their vector may be growing just then.
  const std::uint64_t held = std::min(count * (count - 1) / 2, std::min(top, UINT64_MAX / 2) * 2);
  const bool fits = held <= runner.memory() / 3 / sizeof(Similarity);
  fits ? take(rank_in_memory(runner, cosines, top)) : rank_by_job(runner, cosines, top, take);
}

}  // namespace octad::apps
