// The built-ins that NVRTC would give generated code. This text is compiled after kernel_entry.h.
#include <math.h>

#define __host__
#define __device__
#define __shared__ __attribute__((section("shared_memory"), used)) static
#define threadIdx (SimulatedIndex{*simulated_thread.thread_in_block})
#define blockIdx (SimulatedIndex{*simulated_thread.block_in_grid})
#define blockDim (SimulatedIndex{*simulated_thread.block_threads})
#define gridDim (SimulatedIndex{*simulated_thread.grid_blocks})
#define __syncthreads() simulated_thread.barrier()

// NVRTC has no headers, so generated code must not rely on these macros.
#undef HUGE_VAL
#undef INFINITY
#undef M_PI
#undef NAN

#define KERNEL(name, threads, parameters)                                                               \
  static void name parameters;                                                                          \
  extern "C" const KernelEntry entry_of_##name = SimulatedKernel<decltype(name), name>::entry(threads); \
  static void name parameters

struct SimulatedIndex {
  unsigned x;
};

static SimulatedThread simulated_thread;

// The linker defines these at the ends of the section of shared variables, if there is one.
extern "C" __attribute__((weak)) char __start_shared_memory[], __stop_shared_memory[];

template <class Function, Function* kernel>
struct SimulatedKernel;

template <class... Parameters, void (*kernel)(Parameters...)>
struct SimulatedKernel<void(Parameters...), kernel> {
  SimulatedKernel(Parameters... arguments) { kernel(arguments...); }

  // This calls a constructor, since only the arguments in braces are evaluated in order.
  static void call(void** arguments) { SimulatedKernel{*static_cast<Parameters*>(*arguments++)...}; }

  static KernelEntry entry(unsigned threads) {
    static const unsigned long bytes[] = {sizeof(Parameters)..., 0};
    return {call, threads, bytes, __start_shared_memory, __stop_shared_memory, &simulated_thread};
  }
};
