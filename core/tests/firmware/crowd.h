/* Drives a property test in which tasks come to a primitive at random, and are served, time out or
   are aborted. After each step, every one of them must stand where the test's model has it. */
#pragma once

#include "model.h"

enum { CROWD_STEPS = 600 };

typedef enum { AWAY, WAITING, SERVED } crowd_stage;

typedef struct {
    crowd_stage stage;
    uint32_t got;
} crowd_state;

typedef struct {
    pawl_handle handle;
    unsigned priority;
    bool is_impatient;
    pawl_instant deadline;
    PAWL_BRANCHES(2) limit;
    PAWL_SIGNAL(bool) dismissed;
    uint32_t request; /* For the test. */
    crowd_state actual, expected;
} member;

static member crowd[MODEL_SIZE];

/* The test supplies these. Each does to the model what is done to the primitive. */
static void arrive(member *who);                /* Spawns its task into its handle. */
static void leave(member *who, bool cancelled); /* It is still at the stage that it leaves. */
static void meddle(void);                       /* Any other operation. */
static void check(void);                        /* Any further comparison. */

/* In a member's task: awaits, and returns if that times out. */
#define AWAIT_OR_GIVE_UP(who, wait)                                                                \
    do {                                                                                           \
        if (!(who)->is_impatient) {                                                                \
            PAWL_AWAIT(wait);                                                                      \
            break;                                                                                 \
        }                                                                                          \
        PAWL_AWAIT(pawl_before(&(who)->limit, (who)->deadline, wait));                             \
        if (pawl_timed_out(&(who)->limit)) {                                                       \
            return;                                                                                \
        }                                                                                          \
    } while (0)

/* Awaitable: records what the member was served, and keeps it until it is dismissed. */
#define stay_with(who, value)                                                                      \
    ((who)->actual = (crowd_state){SERVED, value}, pawl_signal_wait(&(who)->dismissed, NULL))

static inline void line_up(model_queue *line, const member *who)
{
    model_push(line, who->priority, (uint32_t)(who - crowd));
}

static inline member *member_at(const model_queue *line, size_t place)
{
    return place < line->count ? &crowd[line->entries[place].value] : NULL;
}

/* Returns false if the value was not there. */
static inline bool remove_value(model_queue *queue, uint32_t value)
{
    const size_t count = queue->count;
    queue->count = 0;
    for (size_t place = 0; place < count; place++) {
        if (queue->entries[place].value != value) {
            queue->entries[queue->count++] = queue->entries[place];
        }
    }
    return queue->count < count;
}

static inline bool step_out(model_queue *line, const member *who)
{
    return remove_value(line, (uint32_t)(who - crowd));
}

static inline void expect_served(model_queue *line, member *who, uint32_t value)
{
    step_out(line, who);
    who->expected = (crowd_state){SERVED, value};
}

static struct {
    unsigned dismissals, aborts, timeouts;
    pawl_instant latest_deadline;
} crowd_tally;

static void crowd_admit(member *who)
{
    who->priority = 1 + pawl_test_choose(3);
    who->is_impatient = pawl_test_choose(2);
    /* Further apart than all the steps take, so each passes only when the driver waits for it. */
    who->deadline = crowd_tally.latest_deadline =
        pawl_after(crowd_tally.latest_deadline, pawl_ms(4 * CROWD_STEPS));
    who->actual = who->expected = (crowd_state){WAITING, 0};
    arrive(who);
}

static void crowd_remove(member *who, bool cancelled, unsigned *tally)
{
    leave(who, cancelled);
    who->expected.stage = AWAY;
    ++*tally;
}

static member *crowd_next_to_time_out(void)
{
    member *next = NULL;
    for (member *who = crowd; who < crowd + COUNT_OF(crowd); who++) {
        if (who->expected.stage == WAITING && who->is_impatient &&
            (!next || who->deadline.us < next->deadline.us)) {
            next = who;
        }
    }
    return next;
}

/* Returns when the step is over. */
static pawl_instant crowd_step(void)
{
    member *who = &crowd[pawl_test_choose(COUNT_OF(crowd))];
    member *late = crowd_next_to_time_out();
    const unsigned choice = pawl_test_choose(12);
    if (choice < 4) {
        meddle();
    } else if (who->expected.stage == AWAY) {
        crowd_admit(who);
    } else if (choice < 6) {
        pawl_abort(&who->handle);
        crowd_remove(who, true, &crowd_tally.aborts);
    } else if (who->expected.stage == SERVED) {
        pawl_signal_set(&who->dismissed, true);
        crowd_remove(who, false, &crowd_tally.dismissals);
    } else if (choice < 9 && late) {
        crowd_remove(late, true, &crowd_tally.timeouts);
        return pawl_after(late->deadline, pawl_ms(1));
    }
    return in_ms(1);
}

static void crowd_compare(void)
{
    for (const member *who = crowd; who < crowd + COUNT_OF(crowd); who++) {
        const bool is_here = pawl_fate_of(&who->handle) == PAWL_ALIVE;
        PAWL_ASSERT((is_here ? who->actual.stage : AWAY) == who->expected.stage);
        PAWL_ASSERT(who->actual.got == who->expected.got);
    }
    check();
}

PAWL_TASK(crowd_driver, { unsigned step; })
{
    for (; self->step < CROWD_STEPS; self->step++) {
        PAWL_AWAIT(pawl_sleep_until(crowd_step()));
        crowd_compare();
    }
    for (member *who = crowd; who < crowd + COUNT_OF(crowd); who++) {
        pawl_abort(&who->handle);
    }
}
PAWL_END

static inline void run_crowd(void)
{
    pawl_spawn(crowd_driver, 0);
    pawl_run();
    PAWL_ASSERT(crowd_tally.dismissals && crowd_tally.aborts && crowd_tally.timeouts);
}
