#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>

// Boost.Lockfree's free lists read nodes that another thread is reusing, and discard what they read. Suppressing
// more than these would hide real races.
extern "C" const char*
__tsan_default_suppressions() {  // NOLINT(bugprone-reserved-identifier,readability-identifier-naming)
  return "race:boost::lockfree::detail::freelist_stack\n"
         "race:boost::lockfree::detail::fixed_size_freelist\n"
         "race:boost::lockfree::queue*::node::node\n";
}
