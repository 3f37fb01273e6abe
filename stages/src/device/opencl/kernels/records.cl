// A record, which is also a node of the pool, and what the kernels share with the host. That defines the names in
// capitals.
//
// OpenCL 1.2 promises neither that a thread sees what another writes in the same kernel, but for atomics, nor that it
// can wait for one. So no kernel relies on either.

typedef uint uint32_t;
typedef ulong uint64_t;

#if WORD_BYTES == 8
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
typedef ulong Word;
#define swap_word atom_xchg
#define swap_word_if atom_cmpxchg
#else
typedef uint Word;
#define swap_word atomic_xchg
#define swap_word_if atomic_cmpxchg
#endif

enum { key_words = (sizeof(Key) + 3) / 4, value_words = (sizeof(Value) + 3) / 4 };

typedef union {
  Key key;
  uint words[key_words];
} KeyBits;

typedef union {
  Value value;
  Word word;
  uint words[value_words];
} ValueBits;

typedef struct {
  ValueBits bits;
#if LOCKS_VALUES
  uint lock;
#endif
} Total;

typedef struct {
  Key key;
  Total total;
} Record;

/// A counter of `DeviceStatus`. Only 32-bit atomics are to be had everywhere.
typedef struct {
  uint low;
  uint high;
} Count;

typedef struct {
  Count packed_string_bytes;
  Count pool_top;
  Count largest_refusal;
  Count pairs;
  Count offered_pairs;
  Count folded_pairs;
  ulong rejected_key;
  uint rejects;
  uint reserve_top;
  uint entries;
  uint groups;
} Status;

typedef struct {
  uint item;
  uint pairs;
} ResumePoint;

#define SAME_ON_HOST(Type, condition) typedef char Type##_must_be_laid_out_as_on_the_host[(condition) ? 1 : -1]
SAME_ON_HOST(Item, sizeof(Item) == ITEM_BYTES);
SAME_ON_HOST(Key, sizeof(Key) == KEY_BYTES);
SAME_ON_HOST(Value, sizeof(Value) == VALUE_BYTES);
SAME_ON_HOST(Record, sizeof(Record) <= NODE_BYTES);
SAME_ON_HOST(Status, sizeof(Status) == STATUS_BYTES);
SAME_ON_HOST(parameters_and_side_data, sizeof(Job) == JOB_BYTES);

static void add_to(global Count* count, ulong more) {
  if (more == 0) return;
  const uint high = (uint)((atomic_add(&count->low, (uint)more) + more) >> 32);
  if (high != 0) atomic_add(&count->high, high);
}
