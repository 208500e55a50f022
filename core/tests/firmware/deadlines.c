/* Among ready tasks of one priority the earliest deadline runs first. */
#include "support.h"

static pawl_waker start;
static bool started;

PAWL_TASK_POOL(job, 6, {
    char mark;
    uint64_t due_ms; /* 0 for none. */
    pawl_deadline deadline;
})
{
    if (self->due_ms) {
        pawl_set_deadline(&self->deadline, (pawl_instant){pawl_ms(self->due_ms).us});
    }
    PAWL_AWAIT_UNTIL(&start, started);
    note(self->mark);
}
PAWL_END

PAWL_TASK(starter, {})
{
    started = true;
    pawl_waker_wake(&start);
}
PAWL_END

int main(void)
{
    pawl_spawn(job, 1, .mark = 'n');
    pawl_spawn(job, 1, .mark = 'c', .due_ms = 30);
    pawl_spawn(job, 1, .mark = 'a', .due_ms = 10);
    pawl_spawn(job, 1, .mark = 'd', .due_ms = 30);
    pawl_spawn(job, 1, .mark = 'b', .due_ms = 20);
    pawl_spawn(job, 2, .mark = 'P', .due_ms = 99);
    pawl_spawn(starter, 0);
    pawl_run();
    PAWL_ASSERT(noted("Pabcdn"));
}
