// The same calls as in shared_slots.cl, for a work-group of one thread. On a CPU, the atomics would cost more than the
// table saves, and a barrier would move the whole kernel's variables out of registers.

static void wait_for_table() {}
static uint take_if_empty(local Slot* slot) { return slot->state; }
static void set_state(local Slot* slot, uint state) { slot->state = state; }
static uint once_written(local Slot* slot, uint seen) { return seen; }

static void fill_slot(local Slot* slot, Record record, uint entry) {
  KeyBits bits = {.words = {0}};
  bits.key = record.key;
  slot->entry = entry;
  for (uint word = 0; word < key_words; ++word) slot->key[word] = bits.words[word];
  slot->total = record.total;
}

static Key key_in(local const Slot* slot) {
  KeyBits bits;
  for (uint word = 0; word < key_words; ++word) bits.words[word] = slot->key[word];
  return bits.key;
}

static bool fold_into_local(const Job* job, local Total* total, Value value) {
  total->bits.value = combine(job, total->bits.value, value);
  return true;
}
