/* Exactly one wait of a select takes effect, and no value is lost to a timeout or an abort. */
#include "world.h"

enum { CASES = 7 };
enum {
    BOTH_AT_ONCE,
    ONE_IS_READY,
    FUNCTION_TIMES_OUT,
    SELECT_ABORTED,
    JOIN,
    NESTED,
    FUNCTION_IS_READY
};

static PAWL_CHANNEL(int, 1) left, right;
static volatile int sent, received;
static volatile int pending_cleanups;

static void send_both(void)
{
    sent += pawl_channel_try_send(&left, 1);
    sent += pawl_channel_try_send(&right, 1);
}

static void clean_up(void *unused PAWL_UNUSED)
{
    pending_cleanups--;
}

PAWL_ASYNC(receive_both, { pawl_cleanup cleanup; })
{
    pending_cleanups++;
    pawl_defer(&self->cleanup, clean_up, NULL);
    PAWL_AWAIT(pawl_channel_receive(&left, NULL));
    received++;
    PAWL_AWAIT(pawl_channel_receive(&right, NULL));
    received++;
}
PAWL_END

PAWL_ASYNC(do_nothing, {})
{
}
PAWL_END

#define LEFT pawl_channel_receive(&left, &self->from_left)
#define RIGHT pawl_channel_receive(&right, &self->from_right)

PAWL_TASK(chooser, {
    PAWL_BRANCHES(2) outer, inner;
    receive_both_frame both;
    do_nothing_frame nothing;
    int from_left, from_right;
})
{
    if (CASE == FUNCTION_TIMES_OUT) {
        PAWL_AWAIT(pawl_within(&self->outer, pawl_us(5), pawl_call(receive_both, &self->both)));
        PAWL_ASSERT(pawl_timed_out(&self->outer) == (received < 2) && !pending_cleanups);
    } else if (CASE == JOIN) {
        PAWL_AWAIT(pawl_all(&self->outer, LEFT, RIGHT));
        PAWL_ASSERT(self->from_left && self->from_right);
    } else if (CASE == NESTED) {
        PAWL_AWAIT(pawl_within(&self->outer, pawl_us(5), pawl_select(&self->inner, LEFT, RIGHT)));
        PAWL_ASSERT(self->from_left + self->from_right == !pawl_timed_out(&self->outer));
    } else if (CASE == FUNCTION_IS_READY) {
        PAWL_AWAIT(pawl_select(&self->outer, LEFT, pawl_call(do_nothing, &self->nothing)));
        PAWL_ASSERT(self->from_left == (pawl_winner(&self->outer) == 0));
    } else {
        PAWL_AWAIT(pawl_select(&self->outer, LEFT, RIGHT));
        PAWL_ASSERT(self->from_left == (pawl_winner(&self->outer) == 0));
        PAWL_ASSERT(self->from_right == (pawl_winner(&self->outer) == 1));
    }
    received += self->from_left + self->from_right;
}
PAWL_END

PAWL_TASK(sender, {})
{
    send_both();
}
PAWL_END

int main(void)
{
    if (CASE == ONE_IS_READY) {
        sent = pawl_channel_try_send(&right, 1);
    }
    pawl_spawn_into(&victim, chooser, 1);
    if (CASE == SELECT_ABORTED) {
        pawl_spawn(sender, 1);
        abort_at_any_moment();
    } else {
        interrupt_at_any_moment(send_both, 1);
    }
    pawl_run();
    pawl_critical_enter();
    received += pawl_channel_try_receive(&left, NULL);
    received += pawl_channel_try_receive(&right, NULL);
    PAWL_ASSERT(received == sent);
}
