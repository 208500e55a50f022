/* Lets a test say what the outside world may do. `pawl run` picks the moments and the choices
   from its seed. */
#pragma once

#include <pawl/check.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

PAWL_BEGIN_DECLS

/* From now on the outside world pends `line`, `times` times in all, each at any moment. A firing
   waits until the one before it has been taken, so none merge. */
void pawl_test_irq(unsigned line, unsigned times);

/* Likewise a step of modelled hardware. It may land at any moment, masked or not; it is never
   preempted, and may pend a line. QEMU and a board cannot do this. */
void pawl_test_event(void (*event)(void), unsigned times);

/* The firmware's accesses to these addresses call the model in place of memory. Like an event, a
   model is never preempted, and may pend or hold a line. Its variables are part of the state.
   A narrow access gives its own address; it writes a value with zeros above, and reads the low
   bits. To models and events, and where a function is null, the addresses are plain memory. */
void pawl_test_registers(uintptr_t base, size_t size, uint32_t (*read)(uintptr_t address),
                         void (*write)(uintptr_t address, uint32_t value));

/* A level-sensitive source: while it is high, the line pends again each time its handler returns.
   This and the last need the machine, as on the target `m33`. */
void pawl_test_line(unsigned line, bool high);

/* Models for an image that knows nothing of Pawl define this, and make their calls in it. It runs
   like an event, before the image's first instruction and again after each reset. */
void pawl_test_setup(void);

/* Any of 0 to n - 1. */
unsigned pawl_test_choose(unsigned n);

/* From now on the power may fail at any moment, `times` times in the whole run: a call after a
   restart adds none. The firmware then starts from reset, with its clock at 0 and no firing owed.
   Only storage and persistent variables keep their contents. Only the target `m33` can do this. */
void pawl_test_power_cut(unsigned times);

/* Before a static variable: it is initialised once for a run, and not at each start. */
#define PAWL_TEST_PERSISTENT __attribute__((used, section(".data.pawl_persistent")))

/* The next reset that the firmware asks for, or that its watchdog causes, is no failure: the
   firmware starts again. Only the target `m33` can do this. */
void pawl_test_expect_reset(void);

/* Outside any function: once all firings and steps have come, the condition must come true, and
   stay so. It is checked as main returns; a search also checks it in firmware that runs for ever.
   It may read anything, and must neither wait nor change anything. */
#define PAWL_TEST_EVENTUALLY(condition) PAWL_EVENTUALLY_NUMBERED(__COUNTER__, condition, #condition)

/* The pawl_idle_depth with which the firmware last went to sleep. */
unsigned pawl_test_sleep_depth(void);

/* ---- What the macro above is made of. The search finds its first function by that name. ---- */

#define PAWL_EVENTUALLY_NUMBERED(number, condition, text)                                          \
    PAWL_EVENTUALLY_DEFINE(number, condition, text)
#define PAWL_EVENTUALLY_DEFINE(number, condition, text)                                            \
    static void pawl_eventually_##number(void *,                                                   \
                                         const pawl_site **) __asm__("pawl_eventually_" #number);  \
    __attribute__((used)) static void pawl_eventually_##number(void *pawl_nothing PAWL_UNUSED,     \
                                                               const pawl_site **pawl_unmet)       \
    {                                                                                              \
        *pawl_unmet = (condition) ? NULL : PAWL_SITE(text ", eventually");                         \
    }                                                                                              \
    __attribute__((destructor)) static void pawl_at_exit_##number(void)                            \
    {                                                                                              \
        const pawl_site *pawl_unmet;                                                               \
        /* Through a pointer, so that the linker keeps it. */                                      \
        void (*volatile const pawl_ask)(void *, const pawl_site **) = pawl_eventually_##number;    \
        pawl_ask(NULL, &pawl_unmet);                                                               \
        if (pawl_unmet) {                                                                          \
            pawl_fail(PAWL_FAULT_ASSERT, "assertion failed", pawl_unmet, NULL);                    \
        }                                                                                          \
    }                                                                                              \
    PAWL_STATIC_ASSERT(true, "a semicolon follows")

PAWL_END_DECLS
