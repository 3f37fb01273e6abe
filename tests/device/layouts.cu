// Jobs whose types nvcc might lay out differently on a device. PLANT chooses one, which must then fail to build.
#include <octad/cuda.cuh>
#include <span>
#include <tuple>
#include <variant>

namespace {
struct Unnamed {
  int number;
};
}  // namespace

struct EndsEmpty {
  std::uint64_t number;
  [[no_unique_address]] std::monostate nothing;
};

template <class I, class V, class Side>
struct Job {
  using Item = I;
  using Key = std::uint64_t;
  using Value = V;

  OCTAD_FN static void map(const Item& /*item*/, auto& emit) { emit(1, Value{}); }
  auto side_data() { return std::tie(side); }

  std::span<const Side> side;
};

#if PLANT == 1
OCTAD_CUDA_KERNELS(Job<int, long double, int>);
#elif PLANT == 2
OCTAD_CUDA_KERNELS(Job<EndsEmpty, int, int>);
#elif PLANT == 3
OCTAD_CUDA_KERNELS(Job<int, int, EndsEmpty>);
#else
OCTAD_CUDA_KERNELS(Job<octad::Pair<std::uint64_t, std::monostate>, std::monostate, Unnamed>);
#endif
