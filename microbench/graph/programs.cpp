#include "graph/programs.hpp"

#include <algorithm>
#include <functional>
#include <limits>
#include <numeric>
#include <random>

#include "graph/baselines.hpp"
#include "graph/examples/bitonic_sort.hpp"
#include "graph/examples/dct.hpp"
#include "graph/examples/fft.hpp"
#include "graph/examples/filter_bank.hpp"
#include "graph/examples/matrix_product.hpp"

namespace octad::microbench {
namespace {

/// Outputs are of the order of 1 to 10, and a float has seven digits.
constexpr double graph_tolerance = 1e-4;

template <class Item>
class Example final : public GraphProgram {
 public:
  using Input = std::span<const Item>;
  using Baseline = std::function<void(Input, std::span<Item>)>;

  /// `formula(input, index)` must compute the expected output item at that index.
  Example(Runtime& runtime, stream::Graph<Item> graph, std::size_t bytes, Baseline baseline, const auto& formula)
      : runtime_(runtime), graph_(std::move(graph)), baseline_(std::move(baseline)) {
    const stream::Schedule schedule = graph_.schedule();
    const std::size_t steady_states = std::max<std::size_t>(bytes / sizeof(Item) / schedule.pop, 1);
    input_.resize(schedule.start_up_pop + steady_states * schedule.pop);
    std::minstd_rand random;
    std::ranges::generate(input_, [&] {
      const int number = static_cast<int>(random()) - std::numeric_limits<int>::max() / 2;
      return std::is_integral_v<Item> ? Item(number) : Item(number * 0x1p-30);
    });
    output_.resize(stream::Runner(runtime, graph_).output_size(input_.size()));
    for (std::size_t at = 0; at < output_.size(); ++at) expected_.push_back(Item(formula(Input(input_), at)));
  }

  [[nodiscard]] std::size_t input_items() const override { return input_.size(); }

  stream::Mapping prepare(const stream::Options& options) override {
    runner_ = std::make_unique<stream::Runner<Item>>(runtime_, graph_, options);
    return runner_->mapping();
  }

  void run() override {
    runner_->restart();
    runner_->push(input_, output_);
  }

  void run_baseline() override { baseline_(input_, output_); }

  bool verify() override {
    const auto agree = [](Item a, Item b) { return std::abs(double(a) - double(b)) <= graph_tolerance; };
    const bool agreed = std::ranges::equal(output_, expected_, agree);
    std::ranges::fill(output_, std::numeric_limits<Item>::max());
    return agreed;
  }

 private:
  Runtime& runtime_;
  stream::Graph<Item> graph_;
  Baseline baseline_;
  std::vector<Item> input_;
  std::vector<Item> output_;
  std::vector<Item> expected_;
  std::unique_ptr<stream::Runner<Item>> runner_;
};

using Floats = std::span<const float>;

std::unique_ptr<GraphProgram> make_bitonic_sort(Runtime& runtime, std::size_t bytes) {
  constexpr std::size_t keys = baseline::sorted_keys;
  std::array<int, keys> sorted{};
  const auto formula = [&](std::span<const int> input, std::size_t at) {
    if (at % keys == 0) std::ranges::partial_sort_copy(input.subspan(at, keys), sorted);
    return sorted[at % keys];
  };
  return std::make_unique<Example<int>>(runtime, examples::bitonic_sort(keys), bytes, baseline::bitonic_sort, formula);
}

std::unique_ptr<GraphProgram> make_dct(Runtime& runtime, std::size_t bytes) {
  std::vector<double> weights;
  for (std::size_t to = 0; to < 64; ++to) {
    for (std::size_t from = 0; from < 64; ++from)
      weights.push_back(examples::dct_weight(to / 8, from / 8) * examples::dct_weight(to % 8, from % 8));
  }
  const auto formula = [&](Floats input, std::size_t at) {
    const Floats block = input.subspan(at / 64 * 64, 64);
    return std::transform_reduce(block.begin(), block.end(), &weights[at % 64 * 64], 0.0);
  };
  return std::make_unique<Example<float>>(runtime, examples::dct(), bytes,
                                          std::bind_front(baseline::dct, examples::dct_basis()), formula);
}

std::unique_ptr<GraphProgram> make_fft(Runtime& runtime, std::size_t bytes) {
  constexpr std::size_t points = baseline::fft_points;
  std::array<std::complex<double>, points> roots;
  std::array<std::complex<float>, points / 2> twiddles;
  for (std::size_t k = 0; k < points; ++k) roots[k] = examples::root_of_unity(k, points);
  std::copy_n(roots.begin(), twiddles.size(), twiddles.begin());
  const auto formula = [&](Floats input, std::size_t at) {
    const Floats signal = input.subspan(at - at % (2 * points));
    double sum = 0;
    for (std::size_t n = 0; n < points; ++n) {
      const std::complex<double> root = roots[n * (at / 2) % points];
      sum += at % 2 == 0 ? signal[2 * n] * root.real() - signal[2 * n + 1] * root.imag()
                         : signal[2 * n] * root.imag() + signal[2 * n + 1] * root.real();
    }
    return sum;
  };
  return std::make_unique<Example<float>>(runtime, examples::fft(points), bytes,
                                          std::bind_front(baseline::fft, twiddles), formula);
}

std::unique_ptr<GraphProgram> make_matrix_product(Runtime& runtime, std::size_t bytes) {
  constexpr std::size_t side = baseline::matrix_side;
  static_assert(side == examples::ProductRow::side);
  const auto formula = [](Floats input, std::size_t at) {
    const Floats left = input.subspan(at / (side * side) * 2 * side * side);
    const Floats right = left.subspan(side * side);
    double sum = 0;
    for (std::size_t k = 0; k < side; ++k)
      sum += double(left[at / side % side * side + k]) * right[k * side + at % side];
    return sum;
  };
  return std::make_unique<Example<float>>(runtime, examples::matrix_product(), bytes, baseline::matrix_product,
                                          formula);
}

/// Each band's filter is a sine window, shifted to its frequencies.
baseline::Weights modulated_window(double phase) {
  using std::numbers::pi;
  baseline::Weights weights{};
  for (std::size_t band = 0; band < baseline::bands; ++band) {
    for (std::size_t tap = 0; tap < baseline::taps; ++tap) {
      const double time = double(tap) + 0.5;
      const double frequency = pi * (double(band) + 0.5) / baseline::bands;
      weights[band][tap] = float(std::sin(pi * time / baseline::taps) * std::cos(frequency * time + phase) / 4);
    }
  }
  return weights;
}

// The filter bank does far more work for each item than the other programs, so it gets an eighth of their input.
std::unique_ptr<GraphProgram> make_filter_bank(Runtime& runtime, std::size_t bytes) {
  using baseline::bands;
  using baseline::taps;
  const baseline::Weights analysis = modulated_window(std::numbers::pi / 4);
  const baseline::Weights synthesis = modulated_window(-std::numbers::pi / 4);
  std::vector<examples::Band> all;
  all.reserve(bands);
  for (std::size_t band = 0; band < bands; ++band)
    all.push_back({{analysis[band].begin(), analysis[band].end()}, {synthesis[band].begin(), synthesis[band].end()}});
  const auto formula = [&](Floats input, std::size_t at) {
    double sum = 0;
    for (std::size_t band = 0; band < bands; ++band) {
      for (std::size_t kept = (at + bands - 1) / bands * bands; kept < at + taps; kept += bands) {
        sum += synthesis[band][kept - at] *
               std::transform_reduce(analysis[band].begin(), analysis[band].end(), &input[kept], 0.0);
      }
    }
    return sum;
  };
  return std::make_unique<Example<float>>(runtime, examples::filter_bank(all), bytes / 8,
                                          std::bind_front(baseline::filter_bank, analysis, synthesis), formula);
}

}  // namespace

const std::array<GraphProgramFactory, 5> graph_programs{{{"bitonic_sort", make_bitonic_sort},
                                                         {"dct", make_dct},
                                                         {"fft", make_fft},
                                                         {"matmul", make_matrix_product},
                                                         {"filter_bank", make_filter_bank}}};

}  // namespace octad::microbench
