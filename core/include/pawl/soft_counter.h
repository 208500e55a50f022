/* A counter that every target has: a model of the hardware, which the system clock drives. It
   stands in for a chip's counter in tests.

       PAWL_SOFT_COUNTER(crystal, .bits = 16, .hertz = 32768, .count = 0xFFF0);

       rtc = pawl_soft_counter_attach(crystal, 1, 5);

   Hardware interrupts at least twice a wrap. That would hide a deadlock or a lost wake-up, and make
   a long sleep slow to run and to search. So this one does it only in the last four wraps before a
   timer, and makes up for the rest, unless it `always_interrupts`. */
#pragma once

#include <pawl/driver/counter.h>

PAWL_BEGIN_DECLS

typedef struct {
    uint32_t hertz;
    uint8_t bits;
    uint8_t depth;
    bool always_runs;
    bool always_interrupts;
    uint32_t count;        /* What it first reads. */
    pawl_duration latency; /* From a match to its interrupt, as when the chip has to wake. */
} pawl_soft_counter_traits;

typedef struct pawl_soft_counter {
    pawl_counter counter;
    const pawl_soft_counter_traits *traits;
    unsigned line;
    pawl_instant started;
    uint64_t cycles; /* From then to the latest reading. */
    uint32_t count;  /* At that reading. */
    bool was_quiet;  /* Likewise. */
    bool is_quiet;   /* The latest compare leaves interrupts out. */
    pawl_instant interrupt;
} pawl_soft_counter;

/* Designated initialisers set its traits. */
#define PAWL_SOFT_COUNTER(name, ...)                                                               \
    static const pawl_soft_counter_traits name##_traits = PAWL_BRACED(__VA_ARGS__);                \
    static pawl_soft_counter name = PAWL_BRACED(.traits = &name##_traits);                         \
    static void name##_handler(void)                                                               \
    {                                                                                              \
        pawl_counter_interrupt(&(name).counter);                                                   \
    }                                                                                              \
    PAWL_STATIC_ASSERT(true, "takes the semicolon")

/* Gives it a line and a priority, as in pawl_irq_attach, and returns its clock. */
#define pawl_soft_counter_attach(name, line, priority)                                             \
    pawl_soft_counter_claim(&(name), name##_handler, line, PAWL_VETTED_PRIORITY(priority),         \
                            PAWL_CALLER("pawl_soft_counter_attach"))

pawl_clock pawl_soft_counter_claim(pawl_soft_counter *soft, void (*handler)(void), unsigned line,
                                   unsigned priority, const pawl_site *site);

/* For a harness: when a running counter's own clock has that count, or its latest reading if that
   is later. It does not read the counter. */
pawl_instant pawl_soft_counter_reaches(const pawl_soft_counter *soft, uint64_t ticks);

PAWL_END_DECLS
