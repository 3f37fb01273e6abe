// Lets an allocator tell AddressSanitizer which of its bytes are in use. Some compilers are installed without the
// sanitizers' headers, and then cannot use a sanitizer either.
#pragma once

#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)(address), (void)(size))
#define ASAN_UNPOISON_MEMORY_REGION(address, size) ((void)(address), (void)(size))
#endif
