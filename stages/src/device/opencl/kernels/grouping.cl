// The steps of sort grouping, as OpenCL kernels.

/// The job's `map` comes with its `combine`, but nothing here calls it.
static void emit(Emitter* emitter, Key key, Value value) {}

static ulong entry_digit(const Arguments* memory, uint entry) { return first_digit(key_at(memory, entry)); }

static bool entry_less(const Arguments* memory, uint a, uint b) {
  return compare_keys(key_at(memory, a), key_at(memory, b)) < 0;
}

static bool entry_equal(const Arguments* memory, uint a, uint b) {
  return compare_keys(key_at(memory, a), key_at(memory, b)) == 0;
}

static void fold_entry(const Arguments* memory, uint total, uint other) {
#if FOLDS
  global Value* const sum = &node_at(memory, total)->total.bits.value;
  *sum = combine(&memory->job, *sum, node_at(memory, other)->total.bits.value);
#endif
}

#define OCTAD_STEP static
#define OCTAD_SHARED local
#include "grouping_steps.h"

#define STEP_KERNEL(step) \
  KERNEL(step##_kernel) { \
    OPEN_ARGUMENTS;       \
    step(&memory);        \
  }

STEP_KERNEL(take_digits)

#if !SINGLE_DIGIT
KERNEL(sort_tiles_kernel) {
  OPEN_ARGUMENTS;
  local Ranked tile[block_threads];
  sort_tiles(&memory, tile);
}

STEP_KERNEL(merge_runs)
#endif

#if FOLDS
STEP_KERNEL(mark_groups)
STEP_KERNEL(find_groups)
STEP_KERNEL(fold_groups)
#endif
