// What every kernel is given. A struct that holds pointers cannot be an argument, so each kernel makes its own.

#define AS_MEMBER(Type, name) Type name;
#define AS_PARAMETER(Type, name) Type name,
#define AS_VALUE(Type, name) name,
#define ARRAY_AS_PARAMETER(word) global const uchar *array_##word,
#define PLACE_ARRAY(word) image.arrays[word] = array_##word;

typedef struct {
  ARGUMENTS(AS_MEMBER)
  Job job;
} Arguments;

enum { job_words = (sizeof(Job) + 7) / 8 };

typedef union {
  Job job;
  ulong words[job_words];
  global const uchar* arrays[job_words];
} JobImage;

#define SIZED_KERNEL(name, threads)                                      \
  __attribute__((reqd_work_group_size(threads, 1, 1))) kernel void name( \
      ARGUMENTS(AS_PARAMETER) ARRAYS(ARRAY_AS_PARAMETER) global const ulong* parameters)
#define KERNEL(name) SIZED_KERNEL(name, block_threads)

// For Intel's FPGA compiler.
#if defined(INTELFPGA_CL) || defined(ALTERA_CL)
#define REPLICATED __attribute__((num_compute_units(COMPUTE_UNITS)))
#else
#define REPLICATED
#endif

/// Declares `memory`.
#define OPEN_ARGUMENTS                                                                \
  JobImage image;                                                                     \
  for (uint word = 0; word < job_words; ++word) image.words[word] = parameters[word]; \
  ARRAYS(PLACE_ARRAY)                                                                 \
  const Arguments memory = {ARGUMENTS(AS_VALUE) image.job}

static uint thread_in_block(void) { return get_local_id(0); }
static uint block_in_grid(void) { return get_group_id(0); }
static uint thread_in_grid(void) { return get_global_id(0); }
static uint grid_threads(void) { return get_global_size(0); }
static uint least(uint a, uint b) { return min(a, b); }
#define wait_for_block() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

static global Record* node_at(const Arguments* memory, uint entry) {
  return (global Record*)(memory->pool + (ulong)entry * granule_bytes);
}
