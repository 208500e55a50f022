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

/* Fails the firmware if that instant has come. */
void pawl_soft_watchdog_check(void);

PAWL_END_DECLS
