/* The watchdog, the same on every target. It has one owner, and once started it cannot be stopped.
   If it goes unfed for longer than its timeout, the chip resets; a test that does not expect that
   fails. All of this is safe in handlers. */
#pragma once

#include <pawl/check.h>
#include <pawl/time.h>

PAWL_BEGIN_DECLS

/* The longest timeout that every target has: about 16.7 s. */
enum { PAWL_WATCHDOG_MAX_US = 0xFFFFFF };

typedef struct pawl_watchdog pawl_watchdog;

/* Claims the watchdog and starts it. */
#define pawl_watchdog_start(timeout)                                                               \
    pawl_watchdog_claim(timeout, PAWL_CALLER("pawl_watchdog_start"))

/* Starts the timeout afresh. */
void pawl_watchdog_feed(pawl_watchdog *watchdog);

/* Whether the firmware is running because the watchdog reset the chip. In a test, that takes a
   reset that the test expects. */
bool pawl_watchdog_caused_reset(void);

pawl_watchdog *pawl_watchdog_claim(pawl_duration timeout, const pawl_site *site);

/* A port supplies pawl_watchdog_caused_reset and these two. */
void pawl_port_watchdog_start(uint32_t timeout_us);
void pawl_port_watchdog_feed(uint32_t timeout_us);

PAWL_END_DECLS
