/* An initialiser inherits from those who wait for it, and is cleaned up before it is replaced. */
#include "support.h"

static pawl_once radio;
static pawl_handle first;

PAWL_INTERRUPT_EXECUTOR(urgent);

static void power_down(void *unused PAWL_UNUSED)
{
    note('v');
}

PAWL_ASYNC(use_radio, {
    char mark;
    pawl_cleanup undo;
})
{
    PAWL_AWAIT(pawl_once_begin(&radio));
    if (pawl_outcome() == PAWL_ONCE_INITIALISE) {
        note('^');
        pawl_defer(&self->undo, power_down, NULL);
        PAWL_AWAIT(pawl_sleep(pawl_ms(5)));
        pawl_cleanup_dismiss(&self->undo);
        pawl_once_finish(&radio);
    }
    PAWL_ASSERT(pawl_once_is_done(&radio));
    note(self->mark);
}
PAWL_END

/* Its two branches both need the radio. */
PAWL_TASK_POOL(user, 3, {
    char mark;
    use_radio_frame calls[2];
    PAWL_BRANCHES(2) both;
})
{
    PAWL_AWAIT(pawl_all(&self->both, pawl_call(use_radio, &self->calls[0], .mark = self->mark),
                        pawl_call(use_radio, &self->calls[1], .mark = self->mark)));
}
PAWL_END

PAWL_TASK(director, {})
{
    pawl_spawn_into(&first, user, 1, .mark = 'a');
    PAWL_AWAIT(pawl_yield());
    pawl_spawn(user, 2, .mark = 'b');
    pawl_spawn(user, 3, .mark = 'c');
    PAWL_AWAIT(pawl_yield());
    PAWL_ASSERT(noted("^") && radio.turn.holder->waiter.priority == 3);
    PAWL_ASSERT(!pawl_once_try_begin(&radio) && !pawl_once_is_done(&radio));

    pawl_abort(&first);
    PAWL_AWAIT(pawl_sleep(pawl_ms(8)));
    PAWL_ASSERT(noted("v^ccbb") && !pawl_once_try_begin(&radio));

    pawl_spawn(user, 1, .mark = 'd');
    PAWL_AWAIT(pawl_yield());
    PAWL_ASSERT(noted("dd"));
}
PAWL_END

PAWL_TASK_POOL(early_riser, 2, {})
{
    PAWL_AWAIT(pawl_once_begin(&radio));
    PAWL_ASSERT(pawl_outcome() == PAWL_ONCE_DONE);
    note(radio.turn.waiters.queue.first ? '1' : '2');
}
PAWL_END

static void finishing_unmasks_between_waiters(void)
{
    radio = (pawl_once){0};
    PAWL_ASSERT(pawl_once_try_begin(&radio));
    pawl_executor_start(urgent, 0, 2);
    pawl_spawn_on(urgent, early_riser, 1);
    pawl_spawn_on(urgent, early_riser, 1);
    pawl_once_finish(&radio);
    PAWL_ASSERT(noted("12"));
}

int main(void)
{
    pawl_spawn(director, 0);
    pawl_run();
    finishing_unmasks_between_waiters();
}
