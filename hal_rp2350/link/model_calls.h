/* The host calls that only the RP2350's model knows. On a chip each is a NOP, whose result is its
   argument. */
#pragma once

#include <pawl/harness/host_call.h>

enum {
    PAWL_MODEL_SKIPS_WORK = PAWL_HOST_BOARD, /* Gives 1 if PAWL_HOST_WORK is served. */
    PAWL_MODEL_READ_CLOCK,                   /* The firmware itself, not the core, is about to. */
    PAWL_MODEL_CYCLE_ALARM, /* 0 if the cycle clock's alarm is set only to count a wrap. */

    /* The model's own ROM makes these. */
    PAWL_MODEL_ROM_LOOKUP,
    PAWL_MODEL_ROM_REBOOT,
};
