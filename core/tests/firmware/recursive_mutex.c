/* A recursive mutex is freed by its last unlock, and a timeout undoes only the locks inside it. */
#include "support.h"

static pawl_recursive_mutex bus;

PAWL_ASYNC(transfer, {
    char mark;
    uint64_t duration_ms;
    pawl_recursive_hold hold;
})
{
    PAWL_AWAIT(pawl_recursive_mutex_lock(&bus, &self->hold));
    note(self->mark);
    PAWL_AWAIT(pawl_sleep(pawl_ms(self->duration_ms)));
    note(self->mark);
    pawl_recursive_mutex_unlock(&bus, &self->hold);
}
PAWL_END

PAWL_TASK(rival, { transfer_frame call; })
{
    PAWL_AWAIT(pawl_call(transfer, &self->call, .mark = 'r'));
}
PAWL_END

PAWL_TASK(owner, {
    pawl_recursive_hold outer, inner;
    transfer_frame calls[2];
    PAWL_BRANCHES(2) both;
})
{
    PAWL_AWAIT(pawl_recursive_mutex_lock(&bus, &self->outer));
    pawl_spawn(rival, 5);
    PAWL_AWAIT(pawl_call(transfer, &self->calls[0], .mark = 'a', .duration_ms = 1));
    PAWL_ASSERT(noted("aa") && pawl_self->waiter.priority == 5);

    PAWL_AWAIT(pawl_within(&self->both, pawl_ms(1),
                           pawl_call(transfer, &self->calls[0], .mark = 'b', .duration_ms = 9)));
    PAWL_ASSERT(pawl_timed_out(&self->both) && noted("b"));

    PAWL_ASSERT(pawl_recursive_mutex_try_lock(&bus, &self->inner));
    pawl_recursive_mutex_unlock(&bus, &self->inner);
    PAWL_AWAIT(pawl_yield());
    PAWL_ASSERT(noted(""));

    pawl_recursive_mutex_unlock(&bus, &self->outer);
    PAWL_ASSERT(pawl_self->waiter.priority == 0);
    PAWL_ASSERT(!pawl_recursive_mutex_try_lock(&bus, &self->outer));

    /* Branches whose parent does not hold it take turns. */
    PAWL_AWAIT(pawl_all(&self->both,
                        pawl_call(transfer, &self->calls[0], .mark = 'c', .duration_ms = 2),
                        pawl_call(transfer, &self->calls[1], .mark = 'd', .duration_ms = 1)));
    PAWL_ASSERT(noted("rrccdd"));
}
PAWL_END

int main(void)
{
    pawl_spawn(owner, 0);
    pawl_run();
}
