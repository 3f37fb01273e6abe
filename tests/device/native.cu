// A declared sum, whose PTX check-native reads. Its values are its only words of 64 bits that atomics change, but for
// the counters, which are integers. Its input comes from Thrust, which the simulator lacks.
#include <thrust/device_vector.h>

#include <octad/cuda.cuh>

struct Halves {
  using Key = std::uint32_t;
  using Value = double;
  OCTAD_FN static void map(std::uint32_t item, auto& emit) { emit(item, 0.5); }
#ifdef UNDECLARED
  OCTAD_FN static Value combine(Value a, Value b) { return a + b; }
#else
  static constexpr auto combine = octad::native::sum;
#endif
};

auto sum_halves(octad::Runtime& runtime, const thrust::device_vector<std::uint32_t>& items, cudaStream_t stream) {
  return octad::run_on_device(runtime, octad::with_cuda(Halves{}), octad::device_range(items, stream));
}
