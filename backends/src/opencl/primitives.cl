// A radix sort and a running sum. Each thread has one range of the array to itself, so no thread waits for another. One
// kernel counts each range, a second sums the counts, and a third goes over each range again.

enum { radix = 1 << DIGIT_BITS };

static uint range_start(uint count, uint thread) { return (uint)((ulong)count * thread / get_global_size(0)); }

#define FOR_OWN_RANGE(place, count)                                                                                    \
  for (uint place = range_start(count, get_global_id(0)), end = range_start(count, get_global_id(0) + 1); place < end; \
       ++place)

/// Replaces each of `count` totals by the sum of those before it. One work-group does it.
kernel void sum_totals(global uint* totals, uint count) {
  local uint sums[GROUP_THREADS];
  uint sum = 0;
  FOR_OWN_RANGE(place, count) sum += totals[place];
  sums[get_local_id(0)] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  sum = 0;
  for (uint thread = 0; thread < get_local_id(0); ++thread) sum += sums[thread];
  FOR_OWN_RANGE(place, count) {
    const uint total = totals[place];
    totals[place] = sum;
    sum += total;
  }
}

kernel void total_ranges(global const uint* numbers, uint count, global uint* totals) {
  uint sum = 0;
  FOR_OWN_RANGE(place, count) sum += numbers[place];
  totals[get_global_id(0)] = sum;
}

kernel void sum_ranges(global uint* numbers, uint count, global const uint* totals) {
  uint sum = totals[get_global_id(0)];
  FOR_OWN_RANGE(place, count) numbers[place] = sum += numbers[place];
}

kernel void count_digits(global const ulong* digits, uint count, uint shift, global uint* totals) {
  uint counts[radix] = {0};
  FOR_OWN_RANGE(place, count) counts[digits[place] >> shift & (radix - 1)] += 1;
  for (uint bin = 0; bin < radix; ++bin) totals[bin * get_global_size(0) + get_global_id(0)] = counts[bin];
}

kernel void scatter_digits(global const ulong* digits, global const uint* entries, uint count, uint shift,
                           global const uint* totals, global ulong* next_digits, global uint* next_entries) {
  uint places[radix];
  for (uint bin = 0; bin < radix; ++bin) places[bin] = totals[bin * get_global_size(0) + get_global_id(0)];
  FOR_OWN_RANGE(place, count) {
    const uint to = places[digits[place] >> shift & (radix - 1)]++;
    next_digits[to] = digits[place];
    next_entries[to] = entries[place];
  }
}
