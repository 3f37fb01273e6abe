// How a batch is read: the counterpart of <octad/detail/device/items.hpp>.

enum { run_vectors = UNROLL * ITEM_BYTES % 16 == 0 ? UNROLL * ITEM_BYTES / 16 : 0 };

/// The items that a thread maps in one step.
typedef union {
  Item items[UNROLL];
  uint4 vectors[run_vectors != 0 ? run_vectors : 1];
} Run;

/// Neighbouring threads load neighbouring runs, in the widest loads that fit.
static Run load_run(const Arguments* memory, uint start) {
  Run run = {.vectors = {0}};
  if (ITEM_IS_BYTES && memory->reads_lines) return run;
  global const Item* const items = (global const Item*)memory->input + start;
  if (run_vectors != 0 && start + UNROLL <= memory->last) {
    for (uint vector = 0; vector < run_vectors; ++vector) run.vectors[vector] = ((global const uint4*)items)[vector];
  } else {
    for (uint step = 0; step < UNROLL; ++step) {
      if (start + step < memory->last) run.items[step] = items[step];
    }
  }
  return run;
}

static Item with_its_strings(const Arguments* memory, Item item) {
#define STRING(path) item path = found_in(memory->input + memory->input_bytes, item path);
  ITEM_STRINGS(STRING)
#undef STRING
  return item;
}

#if ITEM_IS_BYTES

/// The place of the first LF from `at` on, or else `end`.
static ulong line_end(global const uchar* text, ulong at, ulong end) {
  while (at + 16 <= end && !any(vload16(0, text + at) == (uchar16)'\n')) at += 16;
  while (at < end && text[at] != '\n') ++at;
  return at;
}

/// Of a text, it maps the lines that start in one share. There is one call of `map`, since each is a copy of it.
static void map_item(const Arguments* memory, Emitter* emitter, Item item, uint index) {
  global const uchar* const text = memory->input;
  const ulong share = (ulong)index * line_share_bytes;
  const ulong share_end = memory->reads_lines ? min(share + line_share_bytes, memory->input_bytes) : 1;
  ulong start = memory->reads_lines && index != 0 ? line_end(text, share - 1, share_end) + 1 : 0;
  item = with_its_strings(memory, item);
  for (ulong end = 0; start < share_end; start = end + 1) {
    if (memory->reads_lines) {
      end = line_end(text, start, memory->input_bytes);
      item.data = text + start;
      item.size = end - start - (end < memory->input_bytes && end > start && text[end - 1] == '\r' ? 1 : 0);
    }
    map(&memory->job, emitter, item);
  }
}

#else

static void map_item(const Arguments* memory, Emitter* emitter, Item item, uint index) {
  map(&memory->job, emitter, with_its_strings(memory, item));
}

#endif
