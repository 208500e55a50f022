/* The firmware's loads and stores, as the 32-bit target would make them.

   A hook runs before its access, which the host then makes in one piece. Where the target would
   need several, the access is finished, or what was staged for it is mended, at the next hook. */
#pragma once

#include "moves.h"
#include "sharing.h"

#include <pawl/wait.h>

enum { PAWL_WORD = 4 };

typedef struct {
    void *address;
    size_t size;
    const void *code;
} pawl_access;

/* Every word is a step, so that steps can be counted without looking at types. */
static inline size_t pawl_access_words(size_t size)
{
    return (size + PAWL_WORD - 1) / PAWL_WORD;
}

extern bool pawl_access_is_unreduced;

/* What must be done before the firmware's memory is looked at again; null for nothing. */
extern void (*pawl_access_unfinished)(void);

/* Hears each piece of an access to bytes that contexts share, once its value is in memory. */
extern void (*pawl_access_observer)(pawl_access piece, bool is_write);

/* It hears nothing at the steps from `start` up to `end`. */
extern pawl_job_range pawl_access_unheard;

static inline bool pawl_access_is_heard(void)
{
    const uint64_t step = pawl_machine.course.steps;
    return pawl_access_observer && !pawl_machine.course.is_over &&
           (step < pawl_access_unheard.start || step >= pawl_access_unheard.end);
}

static inline void pawl_access_settle(void)
{
    if (__builtin_expect(pawl_access_unfinished != NULL, false)) {
        void (*const finish)(void) = pawl_access_unfinished;
        pawl_access_unfinished = NULL;
        finish();
    }
}

static inline void pawl_access_forget(void)
{
    pawl_access_unfinished = NULL;
}

static inline unsigned pawl_access_level(void)
{
    return pawl_machine.course.in_hardware ? PAWL_HARDWARE_LEVEL : pawl_sim.level;
}

/* What a handler keeps in its own frames cannot concern those that it has preempted. */
static inline bool pawl_access_is_own(const void *address)
{
    return (uintptr_t)address < pawl_machine.course.frame_top &&
           (uintptr_t)address >= pawl_machine.course.stack_bottom;
}

bool pawl_access_contested_by_threads(const void *address, size_t size, bool is_write);

/* Notes the access, and returns whether it is contested. */
static inline bool pawl_access_contested(const void *address, size_t size, bool is_write)
{
    const unsigned level = pawl_access_level();
    const pawl_standing standing = pawl_sharing_level(
        pawl_access_is_own(address) ? 0 : level,
        pawl_sim.masked && level < PAWL_IRQ_PRIORITY_MAX ? PAWL_IRQ_PRIORITY_MAX : level);
    const bool by_handlers =
        pawl_sharing_contested((uintptr_t)address, size, is_write, PAWL_AMONG_LEVELS, standing);
    return (pawl_machine.course.among_threads.preempts && !level &&
            pawl_access_contested_by_threads(address, size, is_write)) ||
           by_handlers;
}

/* Whether anything that could preempt the running context, were it unmasked, touches the bytes. */
bool pawl_access_is_threatened(const void *address, size_t size);

/* A switch exchanges these, so each thread sees only values of its own. */
static inline bool pawl_access_is_thread_local(const void *address)
{
    return (uintptr_t)address - (uintptr_t)&pawl_running < sizeof pawl_running ||
           (pawl_threads && address == &pawl_threads->current);
}

/* Passes over so many steps, unless the search wants to stop at one of them. */
static inline bool pawl_access_pass_over(size_t steps)
{
    if (pawl_machine.forced - pawl_machine.course.steps - 1 < steps) {
        return false;
    }
    pawl_machine.course.steps += steps;
    return true;
}

void pawl_access_start(void);

/* The caller makes the access after these return. */
void pawl_access_load(const void *address, size_t size, const void *code);
void pawl_access_store(void *address, size_t size, const void *code);

/* A step before an access that cannot be split, and the news of it afterwards. */
void pawl_access_before(const void *address, size_t size, bool is_write);
void pawl_access_after(const void *address, size_t size, bool is_write, const void *code);

/* These make the accesses themselves. */
void pawl_access_copy(void *destination, const void *source, size_t size, const void *code);
void pawl_access_fill(void *destination, int byte, size_t size, const void *code);
