/* A timed wait takes effect exactly when it does not time out, and leaves no timer behind: whenever
   the grant, the alarm and an abort come, and whether or not a sleep has sorted its timer. */
#include "world.h"

#include <pawl/detail/timers.h>

#include <string.h>

enum { CASES = 8 };
enum {
    GRANTED,
    SORTED,
    ABORTED,
    IN_A_HANDLER,
    SELECT_WITH_SLEEP,
    IN_A_SELECT,
    BESIDE_A_TIMEOUT,
    BESIDE_A_CALL
};

static PAWL_CHANNEL(int, 1) numbers;
static PAWL_SIGNAL(bool) never;
static volatile int sent, received;

static void send(void)
{
    sent += pawl_channel_try_send(&numbers, 1);
}

#define RECEIVE pawl_channel_receive(&numbers, &self->number)
#define NEVER pawl_signal_wait(&never, NULL)

PAWL_TASK(receiver, {
    PAWL_BRANCHES(3) outer, limit;
    int number;
})
{
    if (CASE == SELECT_WITH_SLEEP || CASE >= BESIDE_A_TIMEOUT) {
        PAWL_AWAIT(pawl_select(&self->limit, RECEIVE, pawl_sleep(pawl_us(5)), NEVER));
    } else if (CASE == IN_A_SELECT) {
        PAWL_AWAIT(
            pawl_select(&self->outer, NEVER, pawl_within(&self->limit, pawl_us(5), RECEIVE)));
    } else {
        PAWL_AWAIT(pawl_within(&self->limit, pawl_us(5), RECEIVE));
    }
    PAWL_ASSERT(self->number == !pawl_timed_out(&self->limit));
    received += self->number;
    memset(&self->limit, 0xA5, sizeof self->limit);
}
PAWL_END

PAWL_TASK(sender, {})
{
    PAWL_AWAIT(pawl_sleep(pawl_us(5)));
    if (CASE == ABORTED) {
        send();
    }
}
PAWL_END

PAWL_ASYNC(nap, {})
{
    PAWL_AWAIT(pawl_sleep(pawl_us(2)));
}
PAWL_END

/* Sets and stops timers of its own, while the handler may stop the one next to them. */
PAWL_TASK(neighbour, {
    PAWL_BRANCHES(2) limit;
    nap_frame nap;
})
{
    if (CASE == BESIDE_A_CALL) {
        PAWL_AWAIT(pawl_within(&self->limit, pawl_us(9), pawl_call(nap, &self->nap)));
    } else {
        PAWL_AWAIT(pawl_within(&self->limit, pawl_us(9), pawl_yield()));
    }
    memset(&self->limit, 0xA5, sizeof self->limit);
}
PAWL_END

static void set_up(void)
{
    victim.executor = CASE == IN_A_HANDLER ? &urgent : NULL;
    pawl_spawn_into(&victim, receiver, 1);
    if (CASE == SORTED || CASE == ABORTED) {
        pawl_spawn(sender, 1);
    }
    if (CASE >= BESIDE_A_TIMEOUT) {
        pawl_spawn(neighbour, 1);
    }
    if (CASE == ABORTED) {
        abort_at_any_moment();
    } else {
        interrupt_at_any_moment(send, 1);
    }
}

static bool is_empty(const pawl_timers *timers)
{
    return !timers->tree && !pawl_timers_have_unsorted(timers);
}

int main(void)
{
    run_case(set_up);
    PAWL_ASSERT(received + pawl_channel_try_receive(&numbers, NULL) == sent);
    PAWL_ASSERT(is_empty(&pawl_cpu.main_executor.timers) && is_empty(&urgent.executor.timers));
}
