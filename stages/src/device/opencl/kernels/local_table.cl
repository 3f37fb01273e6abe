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

static void clear_local_table(local Slot* table) {
  for (uint place = thread_in_block(); place < LOCAL_SLOTS; place += map_block_threads) table[place].state = empty_slot;
}

static void empty_local_table(const Arguments* memory, local const Slot* table) {
  for (uint place = thread_in_block(); place < LOCAL_SLOTS; place += map_block_threads) {
    if (table[place].state != empty_slot) node_at(memory, table[place].entry)->total = table[place].total;
  }
}

static void fill_slot(volatile local Slot* slot, Record record, uint entry) {
  KeyBits bits = {.words = {0}};
  bits.key = record.key;
  slot->entry = entry;
  for (uint word = 0; word < key_words; ++word) atomic_xchg(&slot->key[word], bits.words[word]);
#if LOCKS_VALUES
  for (uint word = 0; word < value_words; ++word)
    atomic_xchg(&slot->total.bits.words[word], record.total.bits.words[word]);
  atomic_xchg(&slot->total.lock, 0);
#else
  swap_word(&slot->total.bits.word, record.total.bits.word);
#endif
  mem_fence(CLK_LOCAL_MEM_FENCE);
}

static Key key_in(volatile local Slot* slot) {
  mem_fence(CLK_LOCAL_MEM_FENCE);
  KeyBits bits;
  for (uint word = 0; word < key_words; ++word) bits.words[word] = atomic_cmpxchg(&slot->key[word], 0, 0);
  return bits.key;
}

static Fate offer(const Arguments* memory, local Slot* table, Share* share, Record record, ResumePoint point) {
  const ulong hash = hash_of(record.key, memory->seed);
  const uint tag = (uint)hash | first_tag;
  uint place = mul_hi((uint)(hash >> 32), (uint)LOCAL_SLOTS);
  Fate fate = passed_on;
  for (uint probe = 0; probe < local_probes; ++probe, place = place + 1 == LOCAL_SLOTS ? 0 : place + 1) {
    volatile local Slot* const slot = table + place;
    uint seen = atomic_cmpxchg(&slot->state, empty_slot, being_written);
    if (seen == empty_slot) {
      const uint entry = keep(memory, share, record, point);
      fate = entry == NO_ENTRY ? refused : placed;
      if (fate == placed) fill_slot(slot, record, entry);
      atomic_xchg(&slot->state, fate == placed ? tag : empty_slot);
    }
    // After the writer, in case they run in step. Or each launch would begin with a node for each thread.
    for (uint attempt = 0; seen == being_written && attempt < most_attempts; ++attempt) {
      seen = atomic_cmpxchg(&slot->state, tag, tag);
    }
    if (seen == empty_slot) return fate;
    if (seen == tag && compare_keys(key_in(slot), record.key) == 0) {
      return fold_into_local(&memory->job, &slot->total, record.total.bits.value) ? folded : passed_on;
    }
  }
  return passed_on;
}
