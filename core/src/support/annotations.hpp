// Clang checks these with -Wthread-safety: that a field is used under its lock, and that a function's callers hold it.
#pragma once

#ifdef __clang__
#define OCTAD_LOCKING(annotation) __attribute__((annotation))
#else
#define OCTAD_LOCKING(annotation)
#endif

#define OCTAD_GUARDED_BY(lock) OCTAD_LOCKING(guarded_by(lock))
#define OCTAD_REQUIRES(lock) OCTAD_LOCKING(requires_capability(lock))
#define OCTAD_ACQUIRES(...) OCTAD_LOCKING(acquire_capability(__VA_ARGS__))
#define OCTAD_RELEASES(...) OCTAD_LOCKING(release_capability(__VA_ARGS__))
/// Marks a function that passes from lock to lock in a way that the analysis cannot follow.
#define OCTAD_HAND_OVER_HAND OCTAD_LOCKING(no_thread_safety_analysis)
