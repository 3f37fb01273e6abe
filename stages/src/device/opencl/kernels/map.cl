// The map kernel. It needs no counting pass: a thread that finds the pool full notes how many of its item's pairs were
// kept, and once the pool has been drained, maps that item again and skips as many.

struct Emitter {
  const Arguments* memory;
  Share* share;
#if LOCAL_SLOTS
  local Slot* table;
#endif
  ResumePoint point;
  uint emitted;  ///< By this item.
  ulong kept;
  ulong folded;
  bool refused;
};

static bool in_range(const Arguments* memory, Key key) {
#if HAS_KEY_RANGE
  if ((ulong)key >= memory->key_range) {
    if (atomic_xchg(&memory->status->rejects, 1) == 0) memory->status->rejected_key = (ulong)key;
    return false;
  }
#endif
  return true;
}

static void emit(Emitter* emitter, Key key, Value value) {
  const Arguments* const memory = emitter->memory;
  if (emitter->refused || emitter->emitted++ < emitter->point.pairs || !in_range(memory, key)) return;
  Record record = {.key = canonical(key), .total = {.bits = {.word = 0}}};
  record.total.bits.value = value;
  bool wants_node = true;
#if LOCAL_SLOTS
  if (memory->reduces_early) {
    const Fate fate = offer(memory, emitter->table, emitter->share, record, emitter->point);
    wants_node = fate == passed_on;
    emitter->folded += fate == folded;
    emitter->refused = fate == refused;
  }
#endif
  if (wants_node) emitter->refused = keep(memory, emitter->share, record, emitter->point) == NO_ENTRY;
  if (emitter->refused) return;
  ++emitter->point.pairs;
  ++emitter->kept;
}

/// A work-group has one stretch of the items, and its threads take turns at runs of UNROLL.
static uint stretch_start(const Arguments* memory, uint group) {
  const uint first_run = memory->first / UNROLL;
  const ulong runs = (memory->last + UNROLL - 1) / UNROLL - first_run;
  return (first_run + (uint)(runs * group / get_num_groups(0))) * UNROLL;
}

/// Maps this thread's items until they end or the pool is full.
static void map_items(Emitter* emitter) {
  const Arguments* const memory = emitter->memory;
  const uint end = stretch_start(memory, block_in_grid() + 1);
  while (emitter->point.item < end) {
    const uint start = emitter->point.item / UNROLL * UNROLL;
    const Run run = load_run(memory, start);
#pragma unroll
    for (uint step = 0; step < UNROLL; ++step) {
      const uint index = start + step;
      if (index != emitter->point.item) continue;
      emitter->emitted = 0;
      if (index >= memory->first && index < memory->last) map_item(memory, emitter, run.items[step], index);
      if (emitter->refused) return;
      emitter->point = (ResumePoint){index + 1, 0};
    }
    emitter->point.item = start + map_block_threads * UNROLL;
  }
}

REPLICATED SIZED_KERNEL(MAP_KERNEL, map_block_threads) {
  OPEN_ARGUMENTS;
  const uint thread = thread_in_grid();
  Share share;
  share.next = memory.warp_cursors[thread].x;
  share.end = memory.warp_cursors[thread].y;
  share.unlisted = 0;
  Emitter emitter = {.memory = &memory, .share = &share};
  emitter.point = (ResumePoint){stretch_start(&memory, block_in_grid()) + thread_in_block() * UNROLL, 0};
  if (memory.resuming) emitter.point = memory.resume_points[thread];

#if LOCAL_SLOTS
  local Slot table[LOCAL_SLOTS];
  emitter.table = table;
  clear_local_table(table);
  wait_for_table();
#endif
  map_items(&emitter);

  list_nodes(&memory, &share);
  memory.warp_cursors[thread] = (uint2)(share.next, share.end);
  memory.resume_points[thread] = emitter.point;
  add_to(&memory.status->pairs, emitter.kept);
#if LOCAL_SLOTS
  add_to(&memory.status->offered_pairs, memory.reduces_early ? emitter.kept : 0);
  add_to(&memory.status->folded_pairs, emitter.folded);
  wait_for_table();
  empty_local_table(&memory, table);
#endif
}
