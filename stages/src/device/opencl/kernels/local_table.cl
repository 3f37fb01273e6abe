// Melia's early reduction: a table in each work-group's local memory. It holds the first keys that the group meets,
// which are likely the frequent ones. Each has a node in the pool from the start, so emptying the table cannot fail.

enum { empty_slot = 0, being_written = 1, first_tag = 2, local_probes = 4 };

typedef struct {
  uint state;
  uint entry;
  uint key[key_words];  ///< Its strings are still those of the input.
  Total total;
} Slot;

SAME_ON_HOST(Slot, sizeof(Slot) <= SLOT_BYTES);

typedef enum { passed_on, placed, folded, refused } Fate;

// Volatile, or PoCL would use AVX-512, after which some CPUs run a fifth slower for as long as the kernel lasts.
static void clear_local_table(volatile local Slot* table) {
  for (uint place = thread_in_block(); place < LOCAL_SLOTS; place += map_block_threads) table[place].state = empty_slot;
}

static void empty_local_table(const Arguments* memory, local const Slot* table) {
  for (uint place = thread_in_block(); place < LOCAL_SLOTS; place += map_block_threads) {
    if (table[place].state != empty_slot) node_at(memory, table[place].entry)->total = table[place].total;
  }
}

#if map_block_threads == 1
#include "own_slots.cl"
#else
#include "shared_slots.cl"
#endif

static Fate offer(const Arguments* memory, local Slot* table, Share* share, Record record, ResumePoint point) {
  const ulong hash = hash_of(record.key, memory->seed);
  const uint tag = (uint)hash | first_tag;
  uint place = mul_hi((uint)(hash >> 32), (uint)LOCAL_SLOTS);
  Fate fate = passed_on;
  for (uint probe = 0; probe < local_probes; ++probe, place = place + 1 == LOCAL_SLOTS ? 0 : place + 1) {
    local Slot* const slot = table + place;
    uint seen = take_if_empty(slot);
    if (seen == empty_slot) {
      const uint entry = keep(memory, share, record, point);
      fate = entry == NO_ENTRY ? refused : placed;
      if (fate == placed) fill_slot(slot, record, entry);
      set_state(slot, fate == placed ? tag : empty_slot);
    }
    // After the writer, in case they run in step. Or each launch would begin with a node for each thread.
    seen = once_written(slot, seen);
    if (seen == empty_slot) return fate;
    if (seen == tag && compare_keys(key_in(slot), record.key) == 0) {
      return fold_into_local(&memory->job, &slot->total, record.total.bits.value) ? folded : passed_on;
    }
  }
  return passed_on;
}
