// The order, hash and strings of a record. KEY_LEAVES and RECORD_STRINGS list the paths to its parts.

#define SIGN_BIT ((ulong)1 << 63)

// A number's digit is an unsigned word in its order. The floats are canonical.
static ulong digit_of_unsigned(ulong number) { return number; }
static ulong digit_of_signed(long number) { return (ulong)number ^ SIGN_BIT; }
static ulong digit_of_bits(long bits) { return (ulong)bits ^ ((ulong)(bits >> 63) | SIGN_BIT); }
#define digit_of_float(number) digit_of_bits(as_int(number))
#define digit_of_double(number) digit_of_bits(as_long(number))

// +0.0 for both zeros, and one positive NaN for all.
#define canonical_unsigned(number) (number)
#define canonical_signed(number) (number)
#define canonical_float(number) (isnan(number) ? as_float(0x7FC00000) : as_uint(number) << 1 == 0 ? 0 : (number))
#define canonical_double(number) (isnan(number) ? as_double(0x7FF8000000000000L) : (number) == 0 ? 0 : (number))

/// Eight bytes from `at` on, the first of them lowest, and zeros beyond the end.
static ulong word_of(Bytes bytes, ulong at) {
  if (at + 8 <= bytes.size) return as_ulong(vload8(0, bytes.data + at));
  ulong word = 0;
  for (ulong end = bytes.size; end > at; --end) word = word << 8 | bytes.data[end - 1];
  return word;
}

static ulong big_endian(ulong word) { return as_ulong(as_uchar8(word).s76543210); }
static int compare_digits(ulong a, ulong b) { return a == b ? 0 : a < b ? -1 : 1; }

static int compare_bytes(Bytes a, Bytes b) {
  for (ulong at = 0; at < a.size && at < b.size; at += 8) {
    const ulong left = word_of(a, at);
    const ulong right = word_of(b, at);
    if (left != right) return compare_digits(big_endian(left), big_endian(right));
  }
  return compare_digits(a.size, b.size);
}

static int compare_keys(Key a, Key b) {
  int order = 0;
#define NUMBER(path, kind) \
  if (order == 0) order = compare_digits(digit_of_##kind(a path), digit_of_##kind(b path));
#define STRING(path) \
  if (order == 0) order = compare_bytes(a path, b path);
  KEY_LEAVES(NUMBER, STRING)
#undef NUMBER
#undef STRING
  return order;
}

static ulong first_digit(Key key) {
#define NUMBER(path, kind) return digit_of_##kind(key path);
#define STRING(path) return big_endian(word_of(key path, 0));
  KEY_LEAVES(NUMBER, STRING)
#undef NUMBER
#undef STRING
}

static Key canonical(Key key) {
#define NUMBER(path, kind) key path = canonical_##kind(key path);
#define STRING(path)
  KEY_LEAVES(NUMBER, STRING)
#undef NUMBER
#undef STRING
  return key;
}

static ulong mix(ulong state, ulong word) {
  state = (state ^ word) * 0x9E3779B97F4A7C15UL;
  state = (state ^ state >> 32) * 0xD6E8FEB86659FD93UL;
  return state ^ state >> 32;
}

static ulong mix_bytes(ulong state, Bytes bytes) {
  for (ulong at = 0; at < bytes.size; at += 8) state = mix(state, word_of(bytes, at));
  return mix(state, bytes.size);
}

static ulong hash_of(Key key, ulong state) {
#define NUMBER(path, kind) state = mix(state, digit_of_##kind(key path));
#define STRING(path) state = mix_bytes(state, key path);
  KEY_LEAVES(NUMBER, STRING)
#undef NUMBER
#undef STRING
  return state;
}

static Bytes found_in(global const uchar* buffer, Bytes kept) {
  kept.data = buffer + (ulong)kept.data;
  return kept;
}

static Key key_at(const Arguments* memory, uint entry) {
  Key key = node_at(memory, entry)->key;
#define NUMBER(path, kind)
#define STRING(path) key path = found_in(memory->pool, key path);
  KEY_LEAVES(NUMBER, STRING)
#undef NUMBER
#undef STRING
  return key;
}

static ulong string_bytes(Record record) {
  ulong bytes = 0;
#define STRING(path) bytes += record path.size;
  RECORD_STRINGS(STRING)
#undef STRING
  return bytes;
}

static void copy_bytes(global uchar* to, Bytes from) {
  ulong at = 0;
  for (; at + 16 <= from.size; at += 16) vstore16(vload16(0, from.data + at), 0, to + at);
  for (; at < from.size; ++at) to[at] = from.data[at];
}

/// Copies the record's strings into `buffer` from `offset` on, and makes them say that they lie at `address` + that.
static Record with_strings_in(Record record, global uchar* buffer, ulong offset, ulong address) {
#define STRING(path)                                          \
  copy_bytes(buffer + offset, record path);                   \
  record path.data = (global const uchar*)(address + offset); \
  offset += record path.size;
  RECORD_STRINGS(STRING)
#undef STRING
  return record;
}
