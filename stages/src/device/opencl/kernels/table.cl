// Hash grouping. It runs between map and the drain, when the nodes' keys can be read by all. The first node of a key to
// take a slot stays, and the others are folded into it. A slot holds four bits of the hash, and the entry plus one.

enum { entry_bits = 28, entry_mask = (1 << entry_bits) - 1 };

/// False: the node stays.
static bool fold_into_table(const Arguments* memory, uint entry) {
  const Key key = key_at(memory, entry);
  const ulong hash = hash_of(key, memory->seed);
  const uint tag = (uint)(hash >> 32) & ~(uint)entry_mask;
  for (ulong place = hash;; ++place) {
    const uint seen = atomic_cmpxchg(memory->slots + (place & memory->slot_mask), 0, tag | (entry + 1));
    if (seen == 0) return false;
    const uint owner = (seen & entry_mask) - 1;
    if ((seen & ~(uint)entry_mask) == tag && compare_keys(key_at(memory, owner), key) == 0) {
      return fold_into_global(&memory->job, &node_at(memory, owner)->total, node_at(memory, entry)->total.bits.value);
    }
  }
}

/// Lists the nodes that stay in `next_entries`, with one global atomic for a work-group's worth.
REPLICATED KERNEL(fold_in_table) {
  OPEN_ARGUMENTS;
  local uint staying;
  local uint start;
  for (uint first = block_in_grid() * block_threads; first < memory.last; first += grid_threads()) {
    if (thread_in_block() == 0) staying = 0;
    wait_for_block();
    const uint place = first + thread_in_block();
    const bool stays = place < memory.last && !fold_into_table(&memory, memory.entries[place]);
    const uint rank = stays ? atomic_inc(&staying) : 0;
    wait_for_block();
    if (thread_in_block() == 0) start = atomic_add(&memory.status->groups, staying);
    wait_for_block();
    if (stays) memory.next_entries[start + rank] = memory.entries[place];
  }
}
