/* Join, abort, and the cleanups that run either way. */
#include "support.h"

static pawl_handle handle;
static pawl_mutex lock;
static PAWL_CHANNEL(char, 1) letters;
static PAWL_SIGNAL(bool) never;

PAWL_INTERRUPT_EXECUTOR(urgent);

static void mark(void *letter)
{
    note(*(const char *)letter);
}

static void mark_lock(void *unused PAWL_UNUSED)
{
    const bool is_free = pawl_mutex_try_lock(&lock);
    note(is_free ? 'f' : 'h');
    if (is_free) {
        pawl_mutex_unlock(&lock);
    }
}

typedef enum { ENDS, WAITS, SLEEPS, YIELDS, SELECTS, RECEIVES, ABORTS_ITSELF } conduct;

PAWL_ASYNC(behave, {
    conduct how;
    pawl_cleanup inner;
    PAWL_BRANCHES(2) race;
    char letter;
})
{
    pawl_defer(&self->inner, mark_lock, NULL);
    while (self->how != ENDS) {
        switch (self->how) {
        case SLEEPS:
            PAWL_AWAIT(pawl_sleep(pawl_hours(1)));
            break;
        case YIELDS:
            PAWL_AWAIT(pawl_yield());
            continue;
        case SELECTS:
            PAWL_AWAIT(pawl_within(&self->race, pawl_hours(1), pawl_signal_wait(&never, NULL)));
            break;
        case RECEIVES:
            PAWL_AWAIT(pawl_channel_receive(&letters, &self->letter));
            note(self->letter);
            continue;
        case ABORTS_ITSELF:
            pawl_abort(&handle);
            note('a');
            PAWL_AWAIT(pawl_signal_wait(&never, NULL));
            break;
        default:
            PAWL_AWAIT(pawl_signal_wait(&never, NULL));
        }
        note('?');
    }
}
PAWL_END

PAWL_TASK(victim, {
    conduct how;
    pawl_cleanup outer, dismissed, early;
    behave_frame behaviour;
})
{
    pawl_defer(&self->outer, mark_lock, NULL);
    pawl_defer(&self->dismissed, mark, "?");
    pawl_defer(&self->early, mark, "(");
    pawl_cleanup_dismiss(&self->dismissed);
    pawl_cleanup_run(&self->early);
    PAWL_AWAIT(pawl_mutex_lock(&lock));
    PAWL_AWAIT(pawl_call(behave, &self->behaviour, .how = self->how));
    note(')');
    pawl_mutex_unlock(&lock);
}
PAWL_END

PAWL_TASK(onlooker, {})
{
    PAWL_AWAIT(pawl_join(&handle));
    note('0' + (int)pawl_outcome());
}
PAWL_END

static void abort_from_handler(void)
{
    pawl_abort(&handle);
}

PAWL_TASK(director, { conduct how; })
{
    PAWL_AWAIT(pawl_join(&handle)); /* With no task it ends at once. */

    pawl_spawn_into(&handle, victim, 1, .how = ENDS);
    PAWL_ASSERT(pawl_fate_of(&handle) == PAWL_ALIVE);
    PAWL_AWAIT(pawl_join(&handle));
    PAWL_ASSERT(pawl_outcome() == PAWL_FINISHED && noted("(h)f"));
    pawl_abort(&handle);

    pawl_spawn_into(&handle, victim, 1, .how = ENDS);
    pawl_abort(&handle);
    PAWL_AWAIT(pawl_join(&handle));
    PAWL_ASSERT(pawl_fate_of(&handle) == PAWL_ABORTED && noted(""));

    for (self->how = WAITS; self->how <= SELECTS; self->how++) {
        pawl_spawn_into(&handle, victim, 1, .how = self->how);
        pawl_spawn(onlooker, 2);
        PAWL_AWAIT(pawl_yield());
        pawl_irq_pend(0);
        pawl_signal_set(&never, true);
        PAWL_AWAIT(pawl_join(&handle));
        PAWL_ASSERT(pawl_outcome() == PAWL_ABORTED && noted("(hf1"));
        PAWL_ASSERT(pawl_signal_try_take(&never, NULL));
    }

    /* A value that was handed over before the abort is taken up. */
    pawl_spawn_into(&handle, victim, 1, .how = RECEIVES);
    PAWL_AWAIT(pawl_yield());
    PAWL_ASSERT(pawl_channel_try_send(&letters, 'v'));
    pawl_abort(&handle);
    PAWL_AWAIT(pawl_join(&handle));
    PAWL_ASSERT(noted("(vhf"));

    pawl_spawn_into(&handle, victim, 1, .how = ABORTS_ITSELF);
    PAWL_AWAIT(pawl_join(&handle));
    PAWL_ASSERT(noted("(ahf"));

    handle.executor = &urgent;
    pawl_spawn_into(&handle, victim, 1, .how = SLEEPS);
    pawl_abort(&handle);
    PAWL_ASSERT(noted("(hf"));
}
PAWL_END

int main(void)
{
    start_line(0, abort_from_handler, 1);
    pawl_executor_start(urgent, 1, 2);
    pawl_spawn(director, 1);
    pawl_run();
}
