/* What stands behind a hook for a store. gcc announces three different things alike. */
#pragma once

#include "access.h"

typedef enum {
    PAWL_STORE_UNKNOWN,
    PAWL_STORE_PLAIN,
    PAWL_STORE_COPY,      /* Of a struct. The hook for its source comes before the store does. */
    PAWL_STORE_BIT_FIELD, /* The target loads, changes and stores. Plus the index of the word. */
} pawl_store_kind;

/* A byte for each address of code. */
extern uint8_t *pawl_store_kinds;

void pawl_stores_start(void);
unsigned pawl_stores_examine(pawl_access store);

/* Returns a pawl_store_kind. */
static inline unsigned pawl_stores_kind(pawl_access store)
{
    const unsigned kind = pawl_store_kinds[(uintptr_t)store.code];
    return __builtin_expect(kind != PAWL_STORE_UNKNOWN, true) ? kind : pawl_stores_examine(store);
}
