/* The linker sends calls of some of the C library's functions to `__wrap_` ones here. Those of the
   simulator and the search go on to the real function. */
#pragma once

#include "access.h"

#define PAWL_CALLER_CODE __builtin_return_address(0)
#define PAWL_CALLED_BY_HARNESS pawl_host_is_harness(PAWL_CALLER_CODE)

/* Declares the real function, and begins the definition of its wrapper. */
#define PAWL_WRAP(type, name, ...)                                                                 \
    type __real_##name(__VA_ARGS__);                                                               \
    type __wrap_##name(__VA_ARGS__)

/* Reads a string as the firmware would, a byte at a time, up to `limit`. Returns its length. */
size_t pawl_library_measure(const char *string, size_t limit, const void *code);

void pawl_heap_start(void);

/* Null if there is no room. */
void *pawl_library_allocate(size_t size, size_t alignment);
