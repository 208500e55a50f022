/* The scope of an object: shared by all contexts, or local to the tasks of one executor.

   Those tasks never preempt each other, so a local object masks only to park or wake a task, and
   not to copy an element in or out. It belongs to the first executor that uses it. A checked build
   fails on any use from another executor or from a handler. main counts as the main executor. */
#pragma once

#include <pawl/driver/waiter.h>

PAWL_BEGIN_DECLS

/* An empty struct would take a byte in C++. These take none, whatever clang++ warns. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wpragmas"
#pragma GCC diagnostic ignored "-Wextern-c-compat"
typedef struct {
    char nothing[0];
} pawl_shared;

typedef struct {
#if PAWL_CHECKED
    const pawl_executor *owner;
    const pawl_site *site; /* Its first use. */
#else
    char nothing[0];
#endif
} pawl_local;
#pragma GCC diagnostic pop

/* The function, or its `_local` twin, that suits an object with a `scope`. */
#define PAWL_IN_SCOPE(object, function)                                                            \
    PAWL_CHOOSE(PAWL_HAS_TYPE((object)->scope, pawl_shared), function,                             \
                (pawl_local_check((pawl_local *)&(object)->scope, PAWL_CALLER(#object)),           \
                 function##_local))

#if PAWL_CHECKED
void pawl_local_check(pawl_local *scope, const pawl_site *site);
#else
#define pawl_local_check(scope, site) ((void)0)
#endif

PAWL_END_DECLS
