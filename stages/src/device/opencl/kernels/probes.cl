// The kernel that measures a device's profile, in which every thread takes `steps` steps of one kind. One kernel serves
// all the kinds, since each kernel is slow to compile.

// This list must match `Probe` in profile.cpp.
enum {
  int_add,
  int_mul,
  int_div,
  fp_add,
  fp_mul,
  fp_div,
  fp_sqrt,
  local_atomic,
  local_load,
  global_atomic,
  dependent_loads,
  independent_loads
};

static uint scattered(uint step) { return (uint)((get_global_id(0) << 32 | step) * 0x9E3779B97F4A7C15UL >> 37); }

#define STEPS(kind, step)                  \
  case kind:                               \
    for (uint i = 0; i < steps; ++i) step; \
    break

/// `memory` is all zeros, and stays so. A new `salt` makes the threads reach other parts of it.
kernel void probe(global uint* memory, uint mask, uint probed, uint steps, uint one, uint salt) {
  local uint table[GROUP_THREADS];
  table[get_local_id(0)] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  uint whole = 0;
  float real = (float)get_global_id(0) + 2;
  const float other = (float)one;
  // The case seems to depend on the thread, so that the compiler cannot assume that all threads go the same way. It
  // cannot assume that in a job's map either.
  switch (probed + get_local_id(0) * (one - 1)) {
    // Each step on integers has one more cheap operation, which keeps a compiler from folding the chain.
    STEPS(int_add, whole = (whole + one) ^ i);
    STEPS(int_mul, whole = (whole * one) ^ i);
    STEPS(int_div, whole = ~(whole / (one + i)));
    STEPS(fp_add, real += other);
    STEPS(fp_mul, real *= other);
    STEPS(fp_div, real /= other);
    STEPS(fp_sqrt, real = sqrt(real));
    STEPS(local_atomic, whole = atomic_cmpxchg(&table[(get_local_id(0) + i) % GROUP_THREADS], whole, 0));
    STEPS(local_load, whole += ((volatile local uint*)table)[(get_local_id(0) + i) % GROUP_THREADS]);
    STEPS(global_atomic, whole = atomic_cmpxchg(&memory[scattered(i + salt) & mask], whole, 0));
    STEPS(dependent_loads, whole += memory[(scattered(i + salt) + whole) & mask]);
    STEPS(independent_loads, whole += memory[scattered(i + salt) & mask]);
  }
  if (one == 0) memory[0] = whole + (uint)real;
}
