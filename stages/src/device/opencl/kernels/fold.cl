// Folds a value into a total that other threads fold into. OpenCL 1.2 has no pointer that fits every address space, so
// this is included once for each SPACE. A value that needs a lock is only ever folded in local memory.

/// False if it lost too many races, and the value must be kept by itself.
static bool FOLD_INTO(const Job* job, volatile SPACE Total* total, Value value) {
  ValueBits seen;
#if LOCKS_VALUES
  bool done = false;
  // The whole update is inside the loop, since threads that run in step cannot wait for each other.
  for (uint attempt = 0; attempt < most_attempts && !done; ++attempt) {
    if (atomic_cmpxchg(&total->lock, 0, 1) != 0) continue;
    mem_fence(CLK_LOCAL_MEM_FENCE);
    for (uint word = 0; word < value_words; ++word) seen.words[word] = atomic_xchg(&total->bits.words[word], 0);
    seen.value = combine(job, seen.value, value);
    for (uint word = 0; word < value_words; ++word) atomic_xchg(&total->bits.words[word], seen.words[word]);
    mem_fence(CLK_LOCAL_MEM_FENCE);
    atomic_xchg(&total->lock, 0);
    done = true;
  }
  return done;
#else
  seen.word = swap_word_if(&total->bits.word, (Word)0, (Word)0);
  for (uint attempt = 0; attempt < most_attempts; ++attempt) {
    ValueBits sum = seen;
    sum.value = combine(job, seen.value, value);
    const Word found = swap_word_if(&total->bits.word, seen.word, sum.word);
    if (found == seen.word) return true;
    seen.word = found;
  }
  return false;
#endif
}

#undef SPACE
#undef FOLD_INTO
