/* For whoever writes the driver of a hardware counter: one that counts up, wraps, and can interrupt
   at a count. Pawl extends it to 64 bits and keeps its timers. Its interrupt may be held off for
   anything less than half a wrap. */
#pragma once

#include <pawl/clock.h>
#include <pawl/detail/shared_timers.h>

PAWL_BEGIN_DECLS

typedef struct pawl_counter pawl_counter;

/* All are called masked, and the first three only while the counter runs. */
typedef struct {
    uint32_t (*read)(pawl_counter *counter);
    /* Asks for the interrupt when the counter next becomes `count`, in place of the last request.
       It may come early or more than once, and need not if `count` slips past during the call. */
    void (*compare)(pawl_counter *counter, uint32_t count);
    /* Asks for it at once. */
    void (*pend)(pawl_counter *counter);
    /* Starts it, from any count, or stops it. Null for a counter that always runs. */
    void (*run)(pawl_counter *counter, bool runs);
} pawl_counter_driver;

/* It must be static. */
struct pawl_counter {
    /* Set these before attaching it. */
    const pawl_counter_driver *driver;
    uint32_t hertz;
    uint8_t bits;  /* From 8 to 32. */
    uint8_t depth; /* The deepest sleep that it works in: see pawl_idle_depth. */
    bool is_soft;  /* The system clock's alarm drives it, so a harness need not ask. */

    /* A driver may read these. */
    bool is_running;
    uint64_t deadline; /* Where the compare leads. Never, if it is only there to see each wrap. */
    uint32_t overhead; /* The fewest ticks that its interrupt has taken to arrive. */

    bool is_calibrated;
    bool is_raised; /* An interrupt may be on its way that is not the latest compare's. */
    uint32_t users;
    uint32_t offset; /* The hardware's count at tick 0. */
    uint64_t ticks;  /* At the latest reading. */
    uint64_t compare;
    pawl_shared_timers timers;
    pawl_counter *next;
};

/* Gives the counter's own clock, which starts at 0. One that can stop must be stopped. */
pawl_clock pawl_counter_attach(pawl_counter *counter);

/* The driver's handler clears the interrupt first, and then calls this. */
void pawl_counter_interrupt(pawl_counter *counter);

/* For a harness: whether a timer on some counter will end the firmware's sleep. */
bool pawl_counters_are_awaited(void);

/* Also for a harness: all that are attached. */
extern pawl_counter *pawl_counters;

PAWL_END_DECLS
