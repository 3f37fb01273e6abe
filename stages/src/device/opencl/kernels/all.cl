// A job's kernels. Before this come the host's definitions, words.cl and the job's declarations; after it, the job's
// functions. The build pastes in what it includes.

// clang-format off
#include "records.cl"
#include "arguments.cl"
#include "keys.cl"

#if SORTS
#include "grouping.cl"
#else
#include "pool.cl"

// No fence orders memory between work-groups, so no lock is valid there. Large values are folded by the sort steps.
#if FOLDS && !LOCKS_VALUES
#define SPACE global
#define FOLD_INTO fold_into_global
#include "fold.cl"
#include "table.cl"
#endif

#if LOCAL_SLOTS
#include "local_table.cl"
#endif

#include "items.cl"
#include "map.cl"
#include "pack.cl"
#endif
// clang-format on
