/* Short names for what gcc and clang offer beyond C11 and C++17. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
#include <pawl/detail/cxx_dialect.h>
#else
#include <pawl/detail/c_dialect.h>
#endif

#define PAWL_UNUSED __attribute__((unused))
#define PAWL_MUST_USE __attribute__((warn_unused_result))
#define PAWL_NOINLINE __attribute__((noinline))

/* Even where the build favours size, unlike the PAWL_INLINE of <pawl/port/port.h>. */
#define PAWL_ALWAYS_INLINE __attribute__((always_inline)) static inline

/* A weak reference takes nothing from the library. This takes the function's file, and still lets
   the linker drop the function if nothing calls it. */
#define PAWL_LINK(function)                                                                        \
    __attribute__((used)) static __typeof__(function) *const link_##function = function

#define PAWL_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define PAWL_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* The `type` whose `member` is at `pointer`. */
#define PAWL_CONTAINER_OF(pointer, type, member)                                                   \
    ((type *)((char *)(pointer)-offsetof(type, member)))
