/* The watchdog of every target that runs scenarios, where a reset would lose the post-mortem.
   Firmware never uses this header. */
#pragma once

#include <pawl/detail/compiler.h>

#include <stdint.h>

PAWL_BEGIN_DECLS

/* The first instant at which the watchdog has gone unfed for too long, or PAWL_NEVER_US. The target
   lets no time pass beyond it without a check. */
extern uint64_t pawl_soft_watchdog_due_us;

#define PAWL_WATCHDOG_UNFED "the watchdog was not fed in time, and would reset the chip"

/* In a checked build: the return address of the last call that fed or started it. */
extern uintptr_t pawl_watchdog_feeder;

/* That, for a player wherever it lies; or 0. */
uintptr_t pawl_harness_watchdog_feeder(void);

/* Fails the firmware if that instant has come. */
void pawl_soft_watchdog_check(void);

/* Where code takes no time at first: how much work is free, in any unit. A computation that would
   starve the watchdog on a chip must do so here, so a watchdog that runs cuts the usual amount. */
static inline uint64_t pawl_soft_watchdog_free_work(uint64_t due_us, uint64_t now_us,
                                                    uint32_t work_per_us, uint32_t usual)
{
    const uint64_t free_us = (due_us > now_us ? due_us - now_us : 0) / 8;
    return free_us < usual / work_per_us ? free_us * work_per_us : usual;
}

PAWL_END_DECLS
