// Sort grouping on a device, in one text for CUDA and OpenCL C. A radix sort partitions the entries by their keys'
// first digit. Quick-sort and merge-sort only order entries whose digits tie, so from then on the digits need not move.
//
// Each platform supplies `Arguments`, the words that place a thread, and what depends on the job: `entry_digit`,
// `entry_less`, `entry_equal` and `fold_entry`.
// NOLINTBEGIN(modernize-use-using): it is C.

typedef struct {
  uint64_t digit;
  uint32_t entry;
} Ranked;

OCTAD_STEP Ranked ranked(const Arguments* memory, uint32_t place) {
  const Ranked found = {memory->digits[place], memory->entries[place]};
  return found;
}

OCTAD_STEP bool before(const Arguments* memory, Ranked a, Ranked b) {
  return a.digit != b.digit ? a.digit < b.digit : entry_less(memory, a.entry, b.entry);
}

OCTAD_STEP void take_digits(const Arguments* memory) {
  for (uint32_t place = thread_in_grid(); place < memory->last; place += grid_threads()) {
    memory->digits[place] = entry_digit(memory, memory->entries[place]);
  }
}

/// A bitonic network in shared memory, in the form whose comparisons all point one way, so a short tile needs no
/// padding.
OCTAD_STEP void sort_tiles(const Arguments* memory, OCTAD_SHARED Ranked* tile) {
  const uint32_t own = thread_in_block();
  for (uint32_t first = block_in_grid() * block_threads; first < memory->last; first += grid_threads()) {
    const uint32_t size = memory->last - first;
    if (own < size) tile[own] = ranked(memory, first + own);
    wait_for_block();
    for (uint32_t run = 2; run <= block_threads; run *= 2) {
      for (uint32_t gap = run / 2; gap != 0; gap /= 2) {
        const uint32_t other = own ^ (gap == run / 2 ? run - 1 : gap);
        if (own < other && other < size && before(memory, tile[other], tile[own])) {
          const Ranked larger = tile[own];
          tile[own] = tile[other];
          tile[other] = larger;
        }
        wait_for_block();
      }
    }
    if (own < size) memory->entries[first + own] = tile[own].entry;
  }
}

/// Writes `merge_share` entries of a merge from `out` on, which it finds by merge path.
OCTAD_STEP void merge_from(const Arguments* memory, uint32_t out) {
  const uint32_t first = out - out % (2 * memory->stride);
  const uint32_t middle = least(first + memory->stride, memory->last);
  const uint32_t last = least(middle + memory->stride, memory->last);

  uint32_t left = out - least(out - first, last - middle);
  for (uint32_t limit = least(out, middle); left < limit;) {
    const uint32_t probe = left + (limit - left) / 2;
    if (before(memory, ranked(memory, middle + (out - probe) - 1), ranked(memory, probe))) {
      limit = probe;
    } else {
      left = probe + 1;
    }
  }
  uint32_t right = middle + (out - left);
  for (const uint32_t end = least(out + merge_share, last); out < end; ++out) {
    const bool from_right =
        left == middle || (right < last && before(memory, ranked(memory, right), ranked(memory, left)));
    memory->next_entries[out] = memory->entries[from_right ? right++ : left++];
  }
}

/// Merges each two runs of `stride` entries into `next_entries`.
OCTAD_STEP void merge_runs(const Arguments* memory) {
  for (uint32_t out = thread_in_grid() * merge_share; out < memory->last; out += grid_threads() * merge_share) {
    merge_from(memory, out);
  }
}

/// Writes 1 where a key begins. Summed, these number the groups from 1.
OCTAD_STEP void mark_groups(const Arguments* memory) {
  for (uint32_t place = thread_in_grid(); place < memory->last; place += grid_threads()) {
    const bool begins = place == 0 || memory->digits[place - 1] != memory->digits[place] ||
                        !entry_equal(memory, memory->entries[place - 1], memory->entries[place]);
    memory->group_numbers[place] = begins ? 1 : 0;
  }
}

/// Lists each group's first node in `next_entries`.
OCTAD_STEP void find_groups(const Arguments* memory) {
  for (uint32_t place = thread_in_grid(); place < memory->last; place += grid_threads()) {
    const uint32_t number = memory->group_numbers[place];
    if (place + 1 == memory->last) memory->status->groups = number;
    if (place != 0 && memory->group_numbers[place - 1] == number) continue;
    memory->group_starts[number - 1] = place;
    memory->next_entries[number - 1] = memory->entries[place];
  }
}

/// One level of a tree over each group, whose root is the first node: a hot key is as parallel as any, with no atomics.
OCTAD_STEP void fold_groups(const Arguments* memory) {
  const uint32_t span = memory->stride * fold_fan_in;
  for (uint32_t place = thread_in_grid(); place < memory->last; place += grid_threads()) {
    const uint32_t number = memory->group_numbers[place];
    if (((place - memory->group_starts[number - 1]) & (span - 1)) != 0) continue;
    const uint32_t end = least(place + span, memory->last);
    for (uint32_t next = place + memory->stride; next < end && memory->group_numbers[next] == number;
         next += memory->stride) {
      fold_entry(memory, memory->entries[place], memory->entries[next]);
    }
  }
}

// NOLINTEND(modernize-use-using)
