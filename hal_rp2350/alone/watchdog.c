/* The chip's own watchdog. Under the harness the player's stands in for it. */
#include "hooks.h"

#include <pawl/watchdog.h>

typedef volatile struct {
    uint32_t control, load, reason, scratch[8];
} watchdog_registers;

#define WATCHDOG ((watchdog_registers *)0x400D8000)
#define RESET_BY_WATCHDOG PAWL_REGISTER(0x40018008)

enum {
    WATCHDOG_ON = 1 << 30,
    REASON_TIMEOUT = 1,
    ALL_BUT_THE_OSCILLATORS = 0x01FFFFF3,

    /* The ROM reboots through the watchdog too, as after flashing, and then overwrites this word.
       Any value but its own leads to an ordinary boot. */
    BOOT_SCRATCH = 4,
    STARTED_BY_PAWL = 0x5061776C,
};

bool pawl_watchdog_caused_reset(void)
{
    static enum { UNKNOWN, NO, YES } answer;
    if (answer == UNKNOWN) {
        const bool timed_out = WATCHDOG->reason & REASON_TIMEOUT;
        answer = timed_out && WATCHDOG->scratch[BOOT_SCRATCH] == STARTED_BY_PAWL ? YES : NO;
    }
    return answer == YES;
}

void pawl_port_watchdog_start(uint32_t timeout_us)
{
    pawl_watchdog_caused_reset(); /* While the evidence is still there. */
    CLEAR_BITS(WATCHDOG->control, WATCHDOG_ON);
    WATCHDOG->scratch[BOOT_SCRATCH] = STARTED_BY_PAWL;
    SET_BITS(RESET_BY_WATCHDOG, ALL_BUT_THE_OSCILLATORS);
    WATCHDOG->load = timeout_us;
    SET_BITS(WATCHDOG->control, WATCHDOG_ON);
}

void pawl_port_watchdog_feed(uint32_t timeout_us)
{
    WATCHDOG->load = timeout_us;
}
