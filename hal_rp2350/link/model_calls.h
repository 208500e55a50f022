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
    PAWL_MODEL_ROM_CONNECT_FLASH,
    PAWL_MODEL_ROM_EXIT_XIP,
    PAWL_MODEL_ROM_ERASE,
    PAWL_MODEL_ROM_PROGRAM,
    PAWL_MODEL_ROM_POLL_FLASH, /* Gives the microseconds that it still needs. */
    PAWL_MODEL_ROM_FLUSH_CACHE,
    PAWL_MODEL_ROM_ENTER_XIP,
};
