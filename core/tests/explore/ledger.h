/* What the explored tests of primitives that carry values share. */
#pragma once

#include "world.h"

/* A bit for each value. */
typedef volatile unsigned ledger;

/* No value may be entered twice. */
static inline void enter(ledger *values, unsigned value)
{
    const uint32_t state = pawl_critical_enter();
    PAWL_ASSERT(value < 32 && !(*values >> value & 1U));
    *values |= 1U << value;
    pawl_critical_exit(state);
}

/* In a body whose frame has the branches `limit`: a wait that, if it is timed, may time out at any
   moment, which ends the body. */
#define AWAIT_OR_RETURN(is_timed, wait)                                                            \
    if (is_timed) {                                                                                \
        PAWL_AWAIT(pawl_within(&self->limit, pawl_us(5), wait));                                   \
        if (pawl_timed_out(&self->limit)) {                                                        \
            return;                                                                                \
        }                                                                                          \
    } else {                                                                                       \
        PAWL_AWAIT(wait);                                                                          \
    }                                                                                              \
    (void)0
