/* The firmware's loads and stores, as the 32-bit target would make them.

   A hook runs before its access, which the host then makes in one piece. Where the target would
   need several, the access is finished, or what was staged for it is mended, at the next hook. */
#pragma once

#include "moves.h"
#include "sharing.h"

enum { PAWL_WORD = 4 };

typedef struct {
    void *address;
    size_t size;
    const void *code;
} pawl_access;

/* What must be done before the firmware's memory is looked at again; null for nothing. */
extern void (*pawl_access_unfinished)(void);

/* Hears each piece of an access to bytes that handlers use, once its value is in memory. */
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

/* What a context keeps in its own frames cannot concern those that it has preempted. */
static inline bool pawl_access_is_own(const void *address)
{
    return (uintptr_t)address < pawl_machine.course.frame_top &&
           (uintptr_t)address >= pawl_machine.stack_bottom;
}

/* Notes the access, and returns whether it is contested. */
static inline bool pawl_access_contested(const void *address, size_t size, bool is_write)
{
    const uint8_t level = (uint8_t)pawl_access_level();
    const pawl_standing standing = {
        .level = pawl_access_is_own(address) ? 0 : level,
        .ceiling = pawl_sim.masked && level < PAWL_IRQ_PRIORITY_MAX ? PAWL_IRQ_PRIORITY_MAX : level,
    };
    return pawl_sharing_contested((uintptr_t)address, size, is_write, standing);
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
