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

#include <pawl/driver/element.h>
#include <pawl/driver/guard.h>
#include <pawl/timer.h>

PAWL_BEGIN_DECLS

/* Room for up to `count` waits at a time, from 1 to 8. */
#define PAWL_BRANCHES(count)                                                                       \
    struct {                                                                                       \
        pawl_group group;                                                                          \
        pawl_branch branch[count];                                                                 \
        pawl_packed_us deadline_us;                                                                \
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
    PAWL_CHOOSE(                                                                                   \
        PAWL_KIND_OF(__VA_ARGS__) == PAWL_PLAIN_WAIT,                                              \
        (pawl_span = (duration),                                                                   \
         PAWL_TIMEOUT(branches, pawl_timeout_within, pawl_span, __VA_ARGS__)),                     \
        ((branches)->deadline_us = pawl_sleep_end(duration).us,                                    \
         PAWL_RACE_THE_CLOCK(branches, ((pawl_instant){(branches)->deadline_us}), __VA_ARGS__)))
#define pawl_before(branches, deadline, ...)                                                       \
    PAWL_CHOOSE(PAWL_KIND_OF(__VA_ARGS__) == PAWL_PLAIN_WAIT,                                      \
                PAWL_TIMEOUT(branches, pawl_timeout_before, deadline, __VA_ARGS__),                \
                PAWL_RACE_THE_CLOCK(branches, deadline, __VA_ARGS__))

/* Afterwards. Waits count from 0. The outcome of a sleep, or of an unfinished wait, is 0. */
#define pawl_winner(branches) ((unsigned)(branches)->group.winner)
#define pawl_finished(branches, index) (((branches)->group.finished >> (index)&1U) != 0)
#define pawl_outcome_of(branches, index) pawl_group_outcome(PAWL_GROUP_OF(branches), index)

/* Whether the winner is the limit of pawl_within or pawl_before; or in a pawl_select, any sleep, or
   a ticker that is written last. A sleep never wins over a wait that took effect, even if the time
   ran out before its executor could see to that. After a select, pawl_outcome is the winner's. */
#define pawl_timed_out(branches) (((branches)->group.finished & (branches)->group.limits) != 0)

/* ---- What the macros above are made of ---- */

/* A branch has the shape of a task, so that it can hold what it is granted, and run an async
   function. A plain wait with a timeout takes none: its task waits as ever, the second branch is
   the timer, and the first lends its room. */
typedef struct {
    union {
        pawl_task task;
        struct {
            pawl_guard guard;
            pawl_poll *resume; /* Where the task goes on, once the timer is stopped. */
        } timeout;
    };
    struct pawl_group *group;
    bool *unconfirmed; /* A ticker's, which is cleared if the tick turns out to count. */
} pawl_branch;

typedef enum {
    PAWL_GROUP_FIRST,
    PAWL_GROUP_LIMITED, /* Likewise, and the last wait alone is a time limit. */
    PAWL_GROUP_ALL,
} pawl_group_mode;

typedef struct pawl_group {
    pawl_task *parent;
    union {
        struct {
            uint8_t mode; /* A pawl_group_mode. */
            uint8_t last; /* The last branch's index. */
            uint8_t winner;
            /* No further wait starts. A sleep that is due closes a select, though it still suspends
               and is no winner until it has run: so a late task lets its equals run. */
            bool is_closed;
            /* Each of the rest has a bit for each branch. */
            uint8_t finished;
            uint8_t limits;  /* Those whose win is a timeout. */
            uint8_t timers;  /* Those that only sleep or yield. */
            uint8_t ticks;   /* Those among them that have an `unconfirmed`. */
            uint8_t live;    /* Started, and neither finished nor cancelled. */
            uint8_t due;     /* Those that were ready at the start, and suspended all the same. */
            uint8_t tasks;   /* Async functions, selects and joins. */
            uint8_t skipped; /* Never started, as the select was closed by then. */
        };
        uint32_t words[3]; /* gcc would clear the above byte by byte, or by a call. */
    };
#if PAWL_CHECKED
    pawl_lease lease;
#endif
} pawl_group;

#define PAWL_ROOM_FOR(branches, count)                                                             \
    PAWL_STATIC_CHECK((count) <= sizeof(branches)->branch / sizeof(pawl_branch),                   \
                      "there are more waits than branches")

#define PAWL_TIMEOUT(branches, arm, time, ...)                                                     \
    (PAWL_ROOM_FOR(branches, 2), pawl_timeout_open(PAWL_GROUP_OF(branches), PAWL_WAITER),          \
     (__VA_ARGS__).suspended ? arm(PAWL_GROUP_OF(branches), PAWL_WAITER, time)                     \
                             : pawl_timeout_skip(PAWL_GROUP_OF(branches), PAWL_WAITER))

#define PAWL_RACE_THE_CLOCK(branches, deadline, ...)                                               \
    PAWL_GROUP(branches, PAWL_GROUP_LIMITED, __VA_ARGS__, pawl_sleep_until(deadline))

#define PAWL_GROUP(branches, mode, ...)                                                            \
    (PAWL_ROOM_FOR(branches, PAWL_COUNT(__VA_ARGS__)),                                             \
     pawl_group_open(PAWL_GROUP_OF(branches), PAWL_WAITER, mode, PAWL_COUNT(__VA_ARGS__) - 1),     \
     PAWL_EACH(PAWL_COUNT(__VA_ARGS__))(PAWL_GROUP_OF(branches), mode, 0, __VA_ARGS__),            \
     PAWL_WAITER = &(branches)->group.parent->waiter,                                              \
     pawl_group_close(PAWL_GROUP_OF(branches), mode))

/* As PAWL_HEAD, but the branches may be constant. */
#define PAWL_GROUP_OF(branches) ((__typeof__(&(branches)->group))(branches))

#define PAWL_BRANCH(group, mode, index, wait)                                                      \
    ((index) == 0 || !(group)->is_closed ? (PAWL_WAITER = pawl_branch_open(group, index),          \
                                            PAWL_BRANCH_CLOSE(group, mode, index, wait))           \
                                         : (void)((group)->skipped |= 1U << (index)))

#define PAWL_COUNT(...) PAWL_NINTH(__VA_ARGS__, 8, 7, 6, 5, 4, 3, 2, 1, )
#define PAWL_NINTH(a, b, c, d, e, f, g, h, ninth, ...) ninth
#define PAWL_EACH(count) PAWL_EACH_OF(count)
#define PAWL_EACH_OF(count) PAWL_EACH_##count
#define PAWL_EACH_1(group, mode, i, wait) PAWL_BRANCH(group, mode, i, wait)
#define PAWL_EACH_2(group, mode, i, wait, ...)                                                     \
    PAWL_BRANCH(group, mode, i, wait), PAWL_EACH_1(group, mode, (i) + 1, __VA_ARGS__)
#define PAWL_EACH_3(group, mode, i, wait, ...)                                                     \
    PAWL_BRANCH(group, mode, i, wait), PAWL_EACH_2(group, mode, (i) + 1, __VA_ARGS__)
#define PAWL_EACH_4(group, mode, i, wait, ...)                                                     \
    PAWL_BRANCH(group, mode, i, wait), PAWL_EACH_3(group, mode, (i) + 1, __VA_ARGS__)
#define PAWL_EACH_5(group, mode, i, wait, ...)                                                     \
    PAWL_BRANCH(group, mode, i, wait), PAWL_EACH_4(group, mode, (i) + 1, __VA_ARGS__)
#define PAWL_EACH_6(group, mode, i, wait, ...)                                                     \
    PAWL_BRANCH(group, mode, i, wait), PAWL_EACH_5(group, mode, (i) + 1, __VA_ARGS__)
#define PAWL_EACH_7(group, mode, i, wait, ...)                                                     \
    PAWL_BRANCH(group, mode, i, wait), PAWL_EACH_6(group, mode, (i) + 1, __VA_ARGS__)
#define PAWL_EACH_8(group, mode, i, wait, ...)                                                     \
    PAWL_BRANCH(group, mode, i, wait), PAWL_EACH_7(group, mode, (i) + 1, __VA_ARGS__)

enum { PAWL_NO_WINNER = UINT8_MAX };

void pawl_group_open(pawl_group *group, pawl_waiter *parent, pawl_group_mode mode, unsigned last);
pawl_waiter *pawl_branch_open(pawl_group *group, unsigned index);
void pawl_branch_close(pawl_group *group, unsigned index, pawl_status status);
void pawl_branch_close_rival(pawl_group *group, unsigned index, pawl_status status);
void pawl_branch_close_call(pawl_group *group, unsigned index, pawl_call_status status);
void pawl_branch_close_group(pawl_group *group, unsigned index, pawl_group_status status);
pawl_group_status pawl_group_close(pawl_group *group, pawl_group_mode mode);
unsigned pawl_group_outcome(const pawl_group *group, unsigned index);

#define PAWL_PLAIN_CLOSER(mode)                                                                    \
    PAWL_CHOOSE((mode) == PAWL_GROUP_ALL, pawl_branch_close, pawl_branch_close_rival)

#ifdef __cplusplus
#define PAWL_BRANCH_CLOSE(group, mode, index, wait) pawl_detail::close<mode>(group, index, wait)
extern "C++" {
namespace pawl_detail
{
template <pawl_group_mode mode, class Status>
PAWL_ALWAYS_INLINE void close(pawl_group *group, unsigned index, Status status)
{
    if constexpr (__is_same(Status, pawl_call_status)) {
        pawl_branch_close_call(group, index, status);
    } else if constexpr (__is_same(Status, pawl_group_status)) {
        pawl_branch_close_group(group, index, status);
    } else {
        PAWL_PLAIN_CLOSER(mode)(group, index, status);
    }
}
} // namespace pawl_detail
}
#else
/* clang-format off */
#define PAWL_BRANCH_CLOSE(group, mode, index, wait)                                                \
    _Generic((__typeof__(wait) *)NULL,                                                             \
             pawl_call_status *: pawl_branch_close_call,                                           \
             pawl_group_status *: pawl_branch_close_group,                                         \
             default: PAWL_PLAIN_CLOSER(mode))(group, index, wait)
/* clang-format on */
#endif

void pawl_timeout_open(pawl_group *group, pawl_waiter *waiter);
pawl_group_status pawl_timeout_skip(pawl_group *group, pawl_waiter *waiter);
pawl_group_status pawl_timeout_within(pawl_group *group, pawl_waiter *waiter, pawl_duration span);
pawl_group_status pawl_timeout_before(pawl_group *group, pawl_waiter *waiter,
                                      pawl_instant deadline);

PAWL_END_DECLS
