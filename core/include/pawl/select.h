/* Several waits at once: the first of them, all of them, or one with a time limit. Each may be any
   awaitable, pawl_call and these themselves included.

       PAWL_TASK(reader, {
           PAWL_BRANCHES(2) race;
           uint8_t byte;
       })
       {
           PAWL_AWAIT(pawl_within(&self->race, pawl_ms(5), pawl_signal_wait(&key, &self->byte)));
           if (pawl_timed_out(&self->race)) {
               ...

   The waits start in the order written, and their arguments are evaluated with interrupts masked.
   The branches live in the frame, and may be used again once the await is over. Cancelling the task
   cancels every branch. */
#pragma once

#include <pawl/element.h>
#include <pawl/guard.h>
#include <pawl/timer.h>

/* Room for up to `count` waits at a time, from 1 to 8. */
#define PAWL_BRANCHES(count)                                                                       \
    struct {                                                                                       \
        pawl_group group;                                                                          \
        pawl_branch branch[count];                                                                 \
        pawl_instant deadline;                                                                     \
    }

/* Awaitable: ends with the first wait to finish, and cancels the rest. Exactly one of the plain
   waits takes effect. Of those that are ready at the start the first written wins, and a sleep or a
   tick that is already due is ready. A losing async function, select or join is cancelled once the
   winner runs, where it next suspends; so it may yet finish, which pawl_finished then tells. */
#define pawl_select(branches, ...) PAWL_GROUP(branches, PAWL_GROUP_FIRST, __VA_ARGS__)

/* Awaitable: ends once all of the waits have finished. */
#define pawl_all(branches, ...) PAWL_GROUP(branches, PAWL_GROUP_ALL, __VA_ARGS__)

/* Awaitable: a wait with a timeout, or with a deadline. It needs two branches. The time counts from
   before the wait starts, since an async function may first work for a while. */
#define pawl_within(branches, duration, ...)                                                       \
    ((branches)->deadline = pawl_sleep_end(duration),                                              \
     pawl_before(branches, (branches)->deadline, __VA_ARGS__))
#define pawl_before(branches, deadline, ...)                                                       \
    PAWL_GROUP(branches, PAWL_GROUP_LIMITED, __VA_ARGS__, pawl_sleep_until(deadline))

/* Afterwards. Waits count from 0. The outcome of a sleep, or of an unfinished wait, is 0. */
#define pawl_winner(branches) ((unsigned)(branches)->group.winner)
#define pawl_finished(branches, index) (((branches)->group.finished >> (index)&1U) != 0)
#define pawl_outcome_of(branches, index) pawl_group_outcome(PAWL_GROUP_OF(branches), index)

/* Whether the winner is the limit of pawl_within or pawl_before; or in a pawl_select, any sleep, or
   a ticker that is written last. A sleep never wins over a wait that took effect, even if the time
   ran out before its executor could see to that. After a select, pawl_outcome is the winner's. */
#define pawl_timed_out(branches) (((branches)->group.finished & (branches)->group.limits) != 0)

/* ---- What the macros above are made of ---- */

/* Each wait runs as a task of its own, so a task that uses none of this pays nothing for it. */
typedef struct {
    pawl_task task;
    struct pawl_group *group;
    bool *unconfirmed; /* Cleared if its wait turns out to count. A ticker keeps a tick by this. */
} pawl_branch;

typedef enum {
    PAWL_GROUP_FIRST,
    PAWL_GROUP_LIMITED, /* Likewise, and the last wait alone is a time limit. */
    PAWL_GROUP_ALL,
} pawl_group_mode;

typedef struct pawl_group {
    pawl_guard guard;
    pawl_executor stand_in;
    pawl_task *parent;
    uint8_t mode; /* A pawl_group_mode. */
    uint8_t count;
    uint8_t started;
    uint8_t winner;
    uint8_t finished; /* A bit for each branch. */
    uint8_t timers;   /* Likewise, for those that only sleep or yield. */
    uint8_t limits;   /* For those whose win is a timeout. */
    uint8_t due;      /* For those that were ready at the start, and suspended all the same. */
#if PAWL_CHECKED
    pawl_lease lease;
#endif
} pawl_group;

#define PAWL_GROUP(branches, mode, ...)                                                            \
    (PAWL_STATIC_CHECK(PAWL_COUNT(__VA_ARGS__) <= sizeof(branches)->branch / sizeof(pawl_branch),  \
                       "there are more waits than branches"),                                      \
     pawl_group_open(PAWL_GROUP_OF(branches), PAWL_WAITER, mode, PAWL_COUNT(__VA_ARGS__)),         \
     PAWL_EACH(PAWL_COUNT(__VA_ARGS__))(PAWL_GROUP_OF(branches), __VA_ARGS__),                     \
     PAWL_WAITER = &(branches)->group.parent->waiter, pawl_group_close(PAWL_GROUP_OF(branches)))

/* As PAWL_HEAD, but the branches may be constant. */
#define PAWL_GROUP_OF(branches) ((__typeof__(&(branches)->group))(branches))

#define PAWL_BRANCH(group, wait)                                                                   \
    ((PAWL_WAITER = pawl_branch_open(group)) ? pawl_branch_close(group, (wait).suspended) : (void)0)

#define PAWL_COUNT(...) PAWL_NINTH(__VA_ARGS__, 8, 7, 6, 5, 4, 3, 2, 1, )
#define PAWL_NINTH(a, b, c, d, e, f, g, h, ninth, ...) ninth
#define PAWL_EACH(count) PAWL_EACH_OF(count)
#define PAWL_EACH_OF(count) PAWL_EACH_##count
#define PAWL_EACH_1(group, wait) PAWL_BRANCH(group, wait)
#define PAWL_EACH_2(group, wait, ...) PAWL_BRANCH(group, wait), PAWL_EACH_1(group, __VA_ARGS__)
#define PAWL_EACH_3(group, wait, ...) PAWL_BRANCH(group, wait), PAWL_EACH_2(group, __VA_ARGS__)
#define PAWL_EACH_4(group, wait, ...) PAWL_BRANCH(group, wait), PAWL_EACH_3(group, __VA_ARGS__)
#define PAWL_EACH_5(group, wait, ...) PAWL_BRANCH(group, wait), PAWL_EACH_4(group, __VA_ARGS__)
#define PAWL_EACH_6(group, wait, ...) PAWL_BRANCH(group, wait), PAWL_EACH_5(group, __VA_ARGS__)
#define PAWL_EACH_7(group, wait, ...) PAWL_BRANCH(group, wait), PAWL_EACH_6(group, __VA_ARGS__)
#define PAWL_EACH_8(group, wait, ...) PAWL_BRANCH(group, wait), PAWL_EACH_7(group, __VA_ARGS__)

void pawl_group_open(pawl_group *group, pawl_waiter *parent, pawl_group_mode mode, unsigned count);
pawl_waiter *pawl_branch_open(pawl_group *group);
void pawl_branch_close(pawl_group *group, bool suspended);
pawl_status pawl_group_close(pawl_group *group);
unsigned pawl_group_outcome(const pawl_group *group, unsigned index);
