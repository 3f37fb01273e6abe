// What the text of a portable job may use, beside C itself.

// Rounds as the CPU does.
#pragma OPENCL FP_CONTRACT OFF
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

/// Laid out like the host's std::string_view. Where it is kept between kernels, `data` is an offset, since a buffer may
/// move.
typedef struct {
#if VIEW_STARTS_WITH_SIZE
  ulong size;
  global const uchar* data;
#else
  global const uchar* data;
  ulong size;
#endif
} Bytes;

typedef struct {
  uchar unused;
} Nothing;

#define OCTAD_ARRAY(Type) global const Type*
#define OCTAD_PAIR(First, Second) \
  struct {                        \
    First first_;                 \
    Second second_;               \
  }

static Nothing nothing(void) {
  const Nothing none = {0};
  return none;
}

static ulong size_of(Bytes bytes) { return bytes.size; }
static uchar byte_at(Bytes bytes, ulong index) { return bytes.data[index]; }

static Bytes slice(Bytes bytes, ulong first, ulong last) {
  bytes.data += first;
  bytes.size = last - first;
  return bytes;
}
