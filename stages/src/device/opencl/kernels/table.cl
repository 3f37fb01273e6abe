// Hash grouping. It runs between map and the drain, when the nodes' keys can be read by all. The first node of a key to
// take a slot stays, and the others are folded into it. A slot holds four bits of the hash, and the entry plus one.

enum { entry_bits = 28, entry_mask = (1 << entry_bits) - 1 };

// On PoCL, whose `prefetch` does nothing, this saves a third of the kernel's time.
#if defined(__x86_64__) || defined(__aarch64__)
#define fetch_soon(slot) __builtin_prefetch((const void*)(ulong)(slot))
#else
#define fetch_soon(slot)
#endif

/// One thread's search for its node's key.
typedef struct {
  uint entry;
  uint place;
  uint tag;
  uint owner;  ///< The node at `place`, which may be its own.
} Search;

/// Goes on to the next slot that has its tag, or that it can take.
static void probe(const Arguments* memory, Search* search) {
  for (;; search->place = (search->place + 1) & memory->slot_mask) {
    const uint seen = atomic_cmpxchg(memory->slots + search->place, 0, search->tag | (search->entry + 1));
    search->owner = seen == 0 ? search->entry : (seen & entry_mask) - 1;
    if (seen == 0 || (seen & ~(uint)entry_mask) == search->tag) return;
  }
}

static bool has_found(const Arguments* memory, const Search* search) {
  return compare_keys(key_at(memory, search->owner), key_at(memory, search->entry)) == 0;
}

/// False: the node stays.
static bool fold_into_owner(const Arguments* memory, Search* search, bool found) {
  for (; !found; found = has_found(memory, search)) {
    search->place = (search->place + 1) & memory->slot_mask;
    probe(memory, search);
  }
  return search->owner != search->entry && fold_into_global(&memory->job, &node_at(memory, search->owner)->total,
                                                            node_at(memory, search->entry)->total.bits.value);
}

/// Lists the nodes that stay in `next_entries`, with one global atomic for a work-group. Each thread has one node, and
/// they take each step together: a CPU runs them one after another, and overlaps their cache misses only where there is
/// no atomic between. That halves the time on PoCL.
REPLICATED KERNEL(fold_in_table) {
  OPEN_ARGUMENTS;
  local uint staying;
  local uint start;
  const bool has_node = thread_in_grid() < memory.last;
  Search search = {0};
  if (thread_in_block() == 0) staying = 0;
  if (has_node) {
    search.entry = memory.entries[thread_in_grid()];
    const ulong hash = hash_of(key_at(&memory, search.entry), memory.seed);
    search.place = (uint)(hash & memory.slot_mask);
    search.tag = (uint)(hash >> 32) & ~(uint)entry_mask;
    fetch_soon(memory.slots + search.place);
  }
  wait_for_block();
  if (has_node) probe(&memory, &search);
  wait_for_block();
  const bool found = has_node && has_found(&memory, &search);
  wait_for_block();
  const bool stays = has_node && !fold_into_owner(&memory, &search, found);
  const uint rank = stays ? atomic_inc(&staying) : 0;
  wait_for_block();
  if (thread_in_block() == 0) start = atomic_add(&memory.status->groups, staying);
  wait_for_block();
  if (stays) memory.next_entries[start + rank] = search.entry;
}
