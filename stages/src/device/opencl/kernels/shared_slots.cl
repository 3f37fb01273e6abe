// The slots of a local table that a work-group's threads share.

#define SPACE local
#define FOLD_INTO fold_into_local
#include "fold.cl"

static void wait_for_table() { wait_for_block(); }

/// Returns its state before.
static uint take_if_empty(volatile local Slot* slot) { return atomic_cmpxchg(&slot->state, empty_slot, being_written); }

static void set_state(volatile local Slot* slot, uint state) { atomic_xchg(&slot->state, state); }

static uint once_written(volatile local Slot* slot, uint seen) {
  for (uint attempt = 0; seen == being_written && attempt < most_attempts; ++attempt) {
    seen = atomic_cmpxchg(&slot->state, first_tag, first_tag);
  }
  return seen;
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
