/* Which contexts touch which bytes of RAM, as learnt from all schedules so far.

   An access is contested if a context that could preempt it touches the same bytes, and one of the
   two writes. Only there can an interruption do something that it could not do a little later.

   A context is the hardware, the handlers of one priority, or a thread. Any thread counts as able
   to preempt any other, since priorities change and are inherited. */
#pragma once

#include "access.h"

/* The contexts before it are the hardware and the handlers. */
enum { CONFLICTS_FIRST_THREAD = 18 };

/* A set of contexts for each byte of a word. */
typedef uint32_t conflict_sets __attribute__((vector_size(16)));

/* Both are indexed by whether the access writes. */
typedef struct {
    conflict_sets touched[2]; /* These contexts have made such an access. */
    conflict_sets exposed[2]; /* One was open to whatever can preempt these. */
} conflict_record;

/* How the running code stands to other contexts. */
typedef struct {
    conflict_sets actor;    /* Its own context. */
    conflict_sets exposure; /* The context that its masks make it equal to. */
    conflict_sets rivals;   /* Those that can preempt that one. */
    conflict_sets met;      /* Those whose accesses conflict with its recent ones, masked or not. */
    conflict_sets meeting;  /* The same for the one in hand, which joins them once it is made. */
    uint32_t frame_top;     /* A handler's own stack lies below this. 0 in thread mode. */
    uint32_t thread;
} conflict_standing;

extern conflict_record *conflict_records;
extern conflict_standing conflicts_standing;
extern const conflict_sets conflict_lanes[4][5]; /* By an access's place in its word, and size. */

/* Once all RAM is mapped. Workers share what is learnt. */
void conflicts_start(bool has_workers);

/* The masks or the active exceptions have changed. */
void conflicts_follow_context(void);

/* From now on thread mode is that thread, by any name that stays the same. */
void conflicts_set_thread(uint32_t name);

/* Thread mode's accesses before the first conflicts_set_thread cannot come between any thread's. */
void conflicts_set_start_up_apart(void);

/* Threads take turns on the main stack, so a handler's frames may lie anywhere. */
void conflicts_note_moving_main_stack(void);

/* A switch of threads exchanges these bytes, so each thread sees only values of its own. */
void conflicts_add_exchanged(uint32_t address, uint32_t size);

/* Grows whenever an access that was passed over turns out to be contested. */
uint64_t conflicts_surprises(void);
void conflicts_count_surprise(void);

/* Whether anything that could preempt the running code, were it unmasked, touches the bytes. If
   nothing does, one that touches them later is a surprise. */
bool conflicts_is_threatened(const access_record *made);

/* As far as is known. Unlike conflicts_judge, it learns nothing. */
bool conflicts_is_contested(const access_record *made);

/* Whether more than one context touches them. */
bool conflicts_is_shared(const access_record *made);

/* What a handler keeps in its own frames cannot concern those that it has preempted. */
bool conflicts_is_own(uint32_t address);

/* ---- For commute.h. A context is given as a set of one. ---- */

uint32_t conflicts_context_at(int priority);
uint32_t conflicts_running_context(void);

/* Whether thread mode has touched nothing of those contexts' since it last forgot. If it later
   turns out to have, that is a surprise. */
bool conflicts_commute_with(uint32_t contexts);
void conflicts_forget_meetings(void);

/* Something is learnt that may undo such an answer. */
void conflicts_doubt_commuting(void);

/* ---- For each access ---- */

bool conflicts_judge_with_care(const access_record *wanted);

static inline bool conflict_sets_any(conflict_sets sets)
{
    typedef uint64_t halves __attribute__((vector_size(16)));
    return ((halves)sets)[0] | ((halves)sets)[1];
}

/* Notes the access, and returns whether it is contested. Most teach nothing, and are not. */
static inline bool conflicts_judge(const access_record *wanted)
{
    const conflict_record *record = &conflict_records[wanted->offset / 4];
    const bool writes = wanted->is_write;
    const conflict_sets others = record->touched[true] | record->touched[!writes];
    const conflict_sets doubts = (~record->touched[writes] & conflicts_standing.actor) |
                                 (~record->exposed[writes] & conflicts_standing.exposure) |
                                 (others & conflicts_standing.rivals);
    const conflict_sets lanes = conflict_lanes[wanted->offset % 4][wanted->size];
    conflicts_standing.meeting = others & lanes;
    return conflict_sets_any(doubts & lanes) && conflicts_judge_with_care(wanted);
}

static inline void conflicts_note_made(void)
{
    conflicts_standing.met |= conflicts_standing.meeting;
}

/* For a word that is pushed or popped: whether a handler or the hardware writes there. It may do so
   through a pointer that has outlived some earlier frame. */
static inline bool conflicts_may_be_overwritten(uint32_t offset)
{
    const uint32_t writers = conflict_records[offset / 4].touched[true][0] &
                             conflicts_standing.rivals[0] & ((1U << CONFLICTS_FIRST_THREAD) - 1);
    conflicts_standing.met[0] |= writers;
    return writers;
}
