// The kernel that lays records out for the host: side by side and then their strings, with pointers that will hold
// there. If the strings do not fit, it still counts them.

#if KEY_IS_BYTES

/// As in <octad/detail/text.hpp>.
typedef struct {
  ulong low;
  ulong high;
} StoredKey;

static bool is_in_place(Key key) { return key.size < sizeof(StoredKey); }

#else

typedef Key StoredKey;

#endif

typedef struct {
  StoredKey key;
#if !VALUE_IS_EMPTY
  Value value;
#endif
} HostRecord;

SAME_ON_HOST(HostRecord, sizeof(HostRecord) == RECORD_BYTES);

static void pack_node(const Arguments* memory, uint place) {
  Record record = *node_at(memory, memory->entries[place]);
#define STRING(path) record path = found_in(memory->pool, record path);
  RECORD_STRINGS(STRING)
#undef STRING
#if KEY_IS_BYTES
  const Key key = record.key;
  if (is_in_place(key)) record.key.size = 0;
#endif

  ulong start = (ulong)(memory->last - memory->first) * sizeof(HostRecord);
  const ulong bytes = string_bytes(record);
  if (bytes != 0) start += atomic_add(&memory->status->packed_string_bytes.low, (uint)bytes);
  if (start + bytes > memory->output_bytes) return;
  record = with_strings_in(record, memory->output, start, memory->output_on_host);

  global HostRecord* const out = (global HostRecord*)memory->output + (place - memory->first);
#if KEY_IS_BYTES
  out->key.low = is_in_place(key) ? word_of(key, 0) : (ulong)record.key.data;
  out->key.high = is_in_place(key) ? word_of(key, 8) | key.size << 56 : key.size | SIGN_BIT;
#else
  out->key = record.key;
#endif
#if !VALUE_IS_EMPTY
  out->value = record.total.bits.value;
#endif
}

KERNEL(pack) {
  OPEN_ARGUMENTS;
  for (uint place = memory.first + thread_in_grid(); place < memory.last; place += grid_threads())
    pack_node(&memory, place);
}
