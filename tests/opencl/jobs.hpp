// Portable jobs of each shape that the OpenCL kernels treat in their own way.
#pragma once

#include <octad/octad.hpp>
#include <tuple>

namespace octad::test::portable {

// NOLINTBEGIN(modernize-*): it is C.
// clang-format off

// Each item emits several pairs, so an arena fills in the middle of an item. The job's names clash with those of OpenCL
// and of the kernels, and its parts stand in an order that C does not allow.
OCTAD_PORTABLE_JOB(Sums,
  typedef ulong Item;
  typedef ulong Key;
  typedef ulong Value;

  OCTAD_MAP(Item local) {
    for (Item kernel = 0; kernel < local % Total; ++kernel) emit(step(local, kernel * this->global), local);
  }
  OCTAD_COMBINE(Value a, Value b) { return a + b; }
  OCTAD_FUNCTION Key step(Key half, unsigned long long memory) { return half + memory * 1ULL; }

  enum { Total = 5 };
  OCTAD_PARAMETERS(ulong global;)
);

// Counts what stands before each comma.
OCTAD_PORTABLE_JOB(Fields,
  typedef Bytes Item;
  typedef Bytes Key;
  typedef uint Value;

  OCTAD_MAP(Item line) {
    if (size_of(line) != 0 && byte_at(line, 0) == '#') return;
    for (ulong start = 0, at = 0; at <= size_of(line); ++at) {
      if (at != size_of(line) && byte_at(line, at) != ',') continue;
      emit(slice(line, start, at), 1);
      start = at + 1;
    }
  }
  OCTAD_COMBINE(Value a, Value b) { return a + b; }
);

// This job's key is a pair with a string and padding, and its item holds a string too. Its value is too large for one
// atomic.
OCTAD_PORTABLE_JOB(Spans,
  typedef OCTAD_PAIR(int, Bytes) Item;
  typedef OCTAD_PAIR(short, Bytes) Key;
  typedef OCTAD_PAIR(long, long) Range;
  typedef OCTAD_PAIR(Range, uchar) Value;

  OCTAD_MAP(Item item) {
    const Key key = {(short)(item.first % 7 - 3), slice(item.second, 0, size_of(item.second) / 2)};
    const Value value = {{item.first, item.first}, 1};
    emit(key, value);
  }
  OCTAD_COMBINE(Value a, Value b) {
    if (b.first.first < a.first.first) a.first.first = b.first.first;
    if (b.first.second > a.first.second) a.first.second = b.first.second;
    a.second = (uchar)(a.second + b.second);
    return a;
  }
);

// This job has no `combine`. Its keys lie below and above zero, and its values are strings.
OCTAD_PORTABLE_JOB(Lists,
  typedef Bytes Item;
  typedef double Key;
  typedef Bytes Value;

  OCTAD_MAP(Item line) {
    for (ulong cut = 0; cut <= size_of(line); cut += 40) {
      emit((double)(size_of(line) % 9) / (cut % 80 == 0 ? -4.0 : 4.0), slice(line, cut, size_of(line)));
    }
  }
);

// Looks each index up in side data, which lies between other parameters, and adds it to a dense key.
OCTAD_PORTABLE_JOB(PortableWeights,
  typedef ulong Item;
  typedef int Key;
  typedef ushort Value;

  OCTAD_PARAMETERS(
    uchar key_count;
    OCTAD_ARRAY(int) keys;
    bool doubles;
    ushort weight_count, offset;
    OCTAD_ARRAY(uchar) weights;
    uint limit;
  )
  OCTAD_SIDE_DATA(weights, keys)

  OCTAD_MAP(Item index) {
    const Value weight = (Value)(this->weights[index % this->weight_count] * (this->doubles ? 2 : 1) + this->offset);
    emit(this->keys[index % this->key_count], (Value)(weight % this->limit));
  }
  OCTAD_COMBINE(Value a, Value b) { return (Value)(((uint)a + b) % this->limit); }
);

// This job's keys are -0.0, +0.0, NaNs of both signs and ordinary numbers.
OCTAD_PORTABLE_JOB(Quotients,
  typedef ulong Item;
  typedef float Key;
  typedef uint Value;

  OCTAD_MAP(Item item) {
    const float quotient = (float)(item % 5) / (float)(item % 3);
    emit(item % 2 == 0 ? -quotient : quotient, 1);
  }
  OCTAD_COMBINE(Value a, Value b) { return a + b; }
);

// clang-format on
// NOLINTEND(modernize-*)

struct Weights : PortableWeights {
  Weights(std::span<const int> all_keys, std::span<const uchar> all_weights)
      : PortableWeights{{},
                        static_cast<uchar>(all_keys.size()),
                        all_keys,
                        true,
                        static_cast<ushort>(all_weights.size()),
                        3,
                        all_weights,
                        1009} {}

  static std::size_t key_range() { return 100; }
};

}  // namespace octad::test::portable
