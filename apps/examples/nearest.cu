#include <iostream>
#include <numeric>
#include <octad/cuda.cuh>

// Counts the points that lie nearest to each centre.
struct Nearest {
  using Key = int;
  using Value = std::uint64_t;

  OCTAD_FN void map(float point, auto& emit) const {
    const auto distance = [&](std::size_t i) { return (point - centres[i]) * (point - centres[i]); };
    std::size_t best = 0;
    for (std::size_t i = 1; i < centres.size(); ++i) best = distance(i) < distance(best) ? i : best;
    emit(static_cast<int>(best), 1);
  }
  static constexpr auto combine = octad::native::sum;
  auto side_data() { return std::tie(centres); }

  std::span<const float> centres;
};

int main() {
  std::vector<float> points(100'000);
  std::iota(points.begin(), points.end(), 0.5F);
  const std::vector<float> centres{2'500, 7'500, 12'500};

  octad::Runtime runtime;
  const octad::RunOptions options{.sorted = true, .backend = octad::Backend::all};
  for (const auto& [centre, size] : octad::run(runtime, octad::with_cuda(Nearest{centres}), points, options)) {
    std::cout << centre << ' ' << size << '\n';
  }
}
