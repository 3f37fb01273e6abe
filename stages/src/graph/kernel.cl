// The kernel of a stream graph, in the dialect of jit/dialect.hpp. kernel.cpp puts the sizes before this text, and the
// filters and `run_phase` after it.
//
// A block takes its share of the input in rounds. While its compute threads run one round's executions in `buffers`,
// its memory threads store the previous round's output from `leaving`, and fetch the next round's input into
// `arriving`.

#define ROUND_POP (EXECUTIONS * EXECUTION_POP)
#define ROUND_PUSH (EXECUTIONS * EXECUTION_PUSH)
#define ALL_COMPUTE_THREADS (EXECUTIONS * COMPUTE_THREADS)
// Padding puts items that lie a power of two apart, as those of neighbouring executions often do, in different banks of
// shared memory.
#define PADDED(index) ((index) + (index) / 32)

/// The context of one compute thread. Neighbouring threads work on neighbouring executions, so they do the same thing
/// to neighbouring words.
typedef struct {
  IN_SHARED uchar* buffers;
  IN_GLOBAL const uchar* constants;
  uint execution;
  uint thread;
  uint items;  // The number of input items from the start of this execution to the end of the batch.
} ComputeThread;

#define ITEM(Type, offset) ((IN_SHARED Type*)(self->buffers + (offset)*EXECUTIONS) + self->execution)
#define CONSTANTS(Type, offset) ((IN_GLOBAL const Type*)(self->constants + (offset)))
// Loops over this thread's share of the indices below `count`.
#define FOR_SHARE(index, count) for (uint index = self->thread; index < (count); index += COMPUTE_THREADS)

// The entries of the tables that lie among the constants.

typedef struct {
  uint from;
  uint to;
} Move;

typedef struct {
  uint input;
  uint output;
  uint parameters;
  uint needs;
} Firing;

#define GATHER(Type, table, count)                 \
  FOR_SHARE(at, count) {                           \
    const Move move = CONSTANTS(Move, table)[at];  \
    *ITEM(Type, move.to) = *ITEM(Type, move.from); \
  }

#define FIRE(body, table, count)                                \
  FOR_SHARE(at, count) {                                        \
    const Firing firing = CONSTANTS(Firing, table)[at];         \
    if (firing.needs <= self->items) fire##body(self, &firing); \
  }

// The text of a filter may use the macros and functions below. Names that the filter declares end in `_` and the number
// of its body.

#define OCTAD_ARRAY(Type) IN_GLOBAL const Type*

#define TAPES(body)                                                                                              \
  typedef struct {                                                                                               \
    IN_SHARED const In_##body* input;                                                                            \
    IN_SHARED Out_##body* output;                                                                                \
  } Tapes##body;                                                                                                 \
  FUNCTION In_##body peek##body(Tapes##body* tapes, int index) { return tapes->input[index * (int)EXECUTIONS]; } \
  FUNCTION In_##body pop##body(Tapes##body* tapes) {                                                             \
    tapes->input += EXECUTIONS;                                                                                  \
    return peek##body(tapes, -1);                                                                                \
  }                                                                                                              \
  FUNCTION void push##body(Tapes##body* tapes, Out_##body item) {                                                \
    *tapes->output = item;                                                                                       \
    tapes->output += EXECUTIONS;                                                                                 \
  }

// An array parameter arrives as its offset in the constants, and this macro turns it into a pointer.
#define FIND_ARRAY(word) image.arrays[word] = self->constants + image.words[word];

#define FIRING(body, word_count, find_arrays)                                                            \
  FUNCTION void fire##body(const ComputeThread* self, const Firing* firing) {                            \
    union {                                                                                              \
      Parameters##body parameters;                                                                       \
      ulong words[word_count];                                                                           \
      IN_GLOBAL const uchar* arrays[word_count];                                                         \
    } image;                                                                                             \
    for (uint at = 0; at < word_count; ++at) image.words[at] = CONSTANTS(ulong, firing->parameters)[at]; \
    find_arrays;                                                                                         \
    const Parameters##body parameters = image.parameters;                                                \
    Tapes##body tapes = {ITEM(In_##body, firing->input), ITEM(Out_##body, firing->output)};              \
    work##body(&parameters, &tapes);                                                                     \
  }

/// Runs the gathers or the firings of one level. It serves every phase but the first and the last.
FUNCTION void run_phase(const ComputeThread* self, uint phase);

// PoCL 3 miscompiles a kernel with a `switch` that covers every value: it takes the `switch` for a path around the
// barrier. So `compute` is not inlined there. It must not be static either, or PoCL loses track of the shared arrays.
#ifdef POCL_DEVICE_ADDRESS_BITS
#define SEPARATE_FUNCTION __attribute__((noinline))
#else
#define SEPARATE_FUNCTION FUNCTION
#endif

SEPARATE_FUNCTION void compute(const ComputeThread* self, uint phase, IN_SHARED const InItem* arriving,
                               IN_SHARED OutItem* leaving) {
  if (phase == 0) {
    FOR_SHARE(at, EXECUTION_POP + OVERLAP) {
      if (at < self->items)
        *ITEM(InItem, at * (uint)sizeof(InItem)) = arriving[PADDED(self->execution * EXECUTION_POP + at)];
    }
  } else if (phase == PHASES - 1) {
    FOR_SHARE(at, EXECUTION_PUSH) {
      leaving[PADDED(self->execution * EXECUTION_PUSH + at)] = *ITEM(OutItem, CONSTANTS(uint, OUTPUT_TABLE)[at]);
    }
  } else {
    run_phase(self, phase);
  }
}

/// Fetches one slice of a round's input. The memory threads must reach every barrier, so they fetch a slice in each
/// phase but the first.
FUNCTION void fetch(IN_GLOBAL const InItem* input, uint items, uint slice, uint thread, IN_SHARED InItem* arriving) {
  const uint stride = (PHASES - 1) * MEMORY_THREADS;
  for (uint at = slice * MEMORY_THREADS + thread; at < ROUND_POP + OVERLAP && at < items; at += stride)
    arriving[PADDED(at)] = input[at];
}

FUNCTION void deliver(IN_SHARED const OutItem* leaving, uint thread, IN_GLOBAL OutItem* output, uint items) {
  for (uint at = thread; at < ROUND_PUSH && at < items; at += MEMORY_THREADS) output[at] = leaving[PADDED(at)];
}

KERNEL(run_graph, ALL_COMPUTE_THREADS + MEMORY_THREADS,
       (IN_GLOBAL const InItem* input, uint input_items, IN_GLOBAL OutItem* output, uint output_items,
        IN_GLOBAL const uchar* constants)) {
  SHARED InItem arriving[ARRIVING_ITEMS];
  SHARED OutItem leaving[LEAVING_ITEMS];
  SHARED ulong buffers[BUFFER_WORDS];
  const ulong all_rounds = (output_items + ROUND_PUSH - 1) / ROUND_PUSH;
  const uint first = (uint)(all_rounds * block_in_grid() / grid_blocks());
  const uint rounds = (uint)(all_rounds * (block_in_grid() + 1) / grid_blocks()) - first;
  const uint thread = thread_in_block();

  // In turn n, the block fetches round n, computes round n - 1, and delivers round n - 2.
  for (uint tick = 0; tick <= (rounds + 1) * PHASES; ++tick) {
    const uint turn = tick / PHASES;
    const uint phase = tick % PHASES;
    if (thread < ALL_COMPUTE_THREADS) {
      const uint start = (first + turn - 1) * ROUND_POP + thread % EXECUTIONS * EXECUTION_POP;
      if (turn >= 1 && turn <= rounds && start < input_items) {
        const ComputeThread self = {(IN_SHARED uchar*)buffers, constants, thread % EXECUTIONS, thread / EXECUTIONS,
                                    input_items - start};
        compute(&self, phase, arriving, leaving);
      }
    } else if (phase == 0 && turn >= 2) {
      const uint start = (first + turn - 2) * ROUND_PUSH;
      deliver(leaving, thread - ALL_COMPUTE_THREADS, output + start, output_items - start);
    } else if (phase != 0 && turn < rounds) {
      const uint start = (first + turn) * ROUND_POP;
      fetch(input + start, input_items - start, phase - 1, thread - ALL_COMPUTE_THREADS, arriving);
    }
    wait_for_block();
  }
}
