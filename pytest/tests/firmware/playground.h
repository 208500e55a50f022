/* What random task programs play with.

   Their order of events cannot depend on how long code takes. Every deadline lies on a grid, and
   all that follows from one is over long before the next. Only the program itself pends lines. */
#pragma once

#include <pawl/pawl.h>

#include <stdio.h>

enum {
    BEAT_US = 100000,
    ROUNDS = 8,
    ROUND_BEATS = 5,
    TASKS = 8,
    WAITS = 3,
    LOCKS = 3,
    NOTES_MAX = 1500
};

typedef struct {
    pawl_event_link link;
    uint32_t value;
} parcel;

static PAWL_CHANNEL(uint32_t, 0) rendezvous;
static PAWL_CHANNEL(uint32_t, 2) channel;
static PAWL_PRIORITY_CHANNEL(uint32_t, 3) ranked;
static PAWL_ZERO_COPY(uint32_t, 2) slots;
static PAWL_PIPE(5) stream;
static PAWL_PUBSUB(uint32_t, 2) topic;
static PAWL_SIGNAL(uint32_t) latest;
static PAWL_WATCH(uint32_t) watch;
static PAWL_SERVICE(uint32_t, uint32_t) service;
static PAWL_EVENT_QUEUE(parcel) post;
static parcel parcels[] = {{.value = 1}, {.value = 2}};
static pawl_flags flags;
static pawl_semaphore permits;
static pawl_mutex mutexes[LOCKS];
static pawl_recursive_mutex recursive;
static pawl_rwlock rwlock;
static pawl_condition condition;
static pawl_once once;
static pawl_handle handles[TASKS];
static pawl_callback callback;

PAWL_INTERRUPT_EXECUTOR(first);
PAWL_INTERRUPT_EXECUTOR(second);

static pawl_instant start;
static unsigned fuel = 40;

static struct {
    uint16_t line, beat;
    uint32_t value;
} notes[NOTES_MAX];
static unsigned note_count;

static inline unsigned beat(void)
{
    return (unsigned)(pawl_elapsed(start).us / BEAT_US);
}

static inline pawl_instant in_beats(unsigned count)
{
    return pawl_after(start, pawl_us((uint64_t)(beat() + count) * BEAT_US));
}

#define NOTE(value) note(__LINE__, value)

static inline void note(unsigned line, uint32_t value)
{
    if (note_count < NOTES_MAX) {
        notes[note_count++] = (__typeof__(*notes)){(uint16_t)line, (uint16_t)beat(), value};
    }
}

static inline void note_cleanup(void *line)
{
    note((unsigned)(uintptr_t)line, 0);
}

/* For all that could go on for ever. */
static inline bool burn(void)
{
    return fuel && fuel--;
}

static inline bool is_lucky(void *unused __attribute__((unused)))
{
    return note_count % 3 == 0;
}

/* The frame of every task and async function. A select gives each wait a `room` of its own. */
typedef struct {
    PAWL_BRANCHES(WAITS + 1) race;
    struct {
        uint32_t value;
        pawl_flags_result flags;
        pawl_request request;
    } room[WAITS];
    pawl_observer observer;
    pawl_subscriber subscriber;
    pawl_ticket ticket;
    pawl_rwlock_hold hold;
    pawl_recursive_hold holds[2];
    pawl_condition_frame wait;
    pawl_cleanup cleanup;
    pawl_deadline deadline;
    uint32_t *slot;
    unsigned turns[2];
} belongings;

/* The program defines this. It spawns the task, unless that is alive. */
static bool revive(unsigned task);

/* Stirs up tasks that have ended or are stuck, and at last ends them all. */
PAWL_TASK(keeper, { unsigned round; })
{
    for (; self->round < ROUNDS; self->round++) {
        for (unsigned i = 0; i < TASKS; i++) {
            if (!revive(i) && (i + self->round) % 3 == 0) {
                pawl_abort(&handles[i]);
            }
        }
        PAWL_AWAIT(pawl_sleep_until(in_beats(ROUND_BEATS)));
    }
    fuel = 0;
    NOTE(pawl_callback_stop(&callback));
    for (unsigned i = 0; i < TASKS; i++) {
        pawl_abort(&handles[i]);
    }
}
PAWL_END

static inline void play(void)
{
    pawl_spawn(keeper, 0);
    pawl_run();
    for (unsigned i = 0; i < note_count; i++) {
        printf("beat %u line %u: %x\n", notes[i].beat, notes[i].line, (unsigned)notes[i].value);
    }
}
