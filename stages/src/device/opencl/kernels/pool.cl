// MapCG's allocator, with a block for each thread. Nothing is freed until the pool is drained.

#define NO_ENTRY 0xFFFFFFFFU

/// A GPU has little private memory for each of its many threads, and its atomics are cheap beside a CPU's.
enum { unlisted_nodes = map_block_threads == 1 ? 128 : 8 };

/// A thread's part of the pool. It lists several nodes with one atomic.
typedef struct {
  uint next;
  uint end;
  uint unlisted;
  uint entries[unlisted_nodes];
  ulong digits[unlisted_nodes];
} Share;

static uint take_granules(const Arguments* memory, uint granules) {
  volatile global uint* const top = &memory->status->pool_top.low;
  uint first = 0;
  if (granules <= most_unchecked_granules) {
    first = atomic_add(top, granules);
  } else {
    // Refusals of this size could take the top round to 0.
    for (uint expected = 1; first != expected && (ulong)first + granules <= memory->pool_granules;) {
      expected = first;
      first = atomic_cmpxchg(top, expected, expected + granules);
    }
  }
  if ((ulong)first + granules <= memory->pool_granules) return first;
  atomic_max(&memory->status->largest_refusal.low, granules);
  return NO_ENTRY;
}

static uint allocate(const Arguments* memory, Share* share, uint granules) {
  if (granules > share->end - share->next) {
    const bool alone = granules > memory->warp_block_granules / 4;
    const uint first = take_granules(memory, alone ? granules : memory->warp_block_granules);
    if (alone || first == NO_ENTRY) return first;
    share->next = first;
    share->end = first + memory->warp_block_granules;
  }
  share->next += granules;
  return share->next - granules;
}

/// Makes them part of what will be drained. The list has room for all.
static void list_nodes(const Arguments* memory, Share* share) {
  if (share->unlisted == 0) return;
  const uint first = atomic_add(&memory->status->entries, share->unlisted);
  for (uint node = 0; node < share->unlisted; ++node) {
    memory->entries[first + node] = share->entries[node];
    if (memory->lists_in_order) memory->digits[first + node] = share->digits[node];
  }
  share->unlisted = 0;
}

/// Copies a record and its strings. `NO_ENTRY`: the pool is full.
static uint keep(const Arguments* memory, Share* share, Record record, ResumePoint place) {
  const uint entry =
      allocate(memory, share, (uint)((NODE_BYTES + string_bytes(record) + granule_bytes - 1) / granule_bytes));
  if (entry == NO_ENTRY) return entry;
  *node_at(memory, entry) = with_strings_in(record, memory->pool, (ulong)entry * granule_bytes + NODE_BYTES, 0);
  share->entries[share->unlisted] = entry;
  share->digits[share->unlisted] = upsample(place.item, place.pairs);
  if (++share->unlisted == unlisted_nodes) list_nodes(memory, share);
  return entry;
}
