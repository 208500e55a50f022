/* Firmware can list its tasks, with what each waits on and how long it has run. */
#include "support.h"

static PAWL_SIGNAL(bool) done;

PAWL_INTERRUPT_EXECUTOR(urgent);

PAWL_TASK(preempter, {})
{
    PAWL_AWAIT(pawl_sleep(pawl_ms(1)));
    pawl_work(pawl_ms(2));
    PAWL_AWAIT(pawl_sleep(pawl_ms(50)));
}
PAWL_END

enum { WAIT_LINE = __LINE__ + 5 };
PAWL_TASK(worker, {})
{
    pawl_work(pawl_ms(4));
    PAWL_AWAIT(pawl_yield());
    PAWL_AWAIT(pawl_signal_wait(&done, NULL));
}
PAWL_END

PAWL_TASK(inspector, { pawl_task_report task; })
{
    PAWL_ASSERT(pawl_insight_next(&self->task) && !strcmp(self->task.name, "preempter"));
    PAWL_ASSERT(self->task.state == PAWL_TASK_SLEEPING && pawl_in_ms(self->task.time_run) == 2);
    PAWL_ASSERT(pawl_in_ms(pawl_us(self->task.wakes_at.us)) == 53 && self->task.polls == 2);

    PAWL_ASSERT(pawl_insight_next(&self->task) && !strcmp(self->task.name, "worker"));
    PAWL_ASSERT(self->task.state == PAWL_TASK_WAITING && self->task.waits_on == &done);
    PAWL_ASSERT(self->task.site->line == WAIT_LINE && self->task.priority == 3);
    PAWL_ASSERT(self->task.polls == 2 && pawl_in_ms(self->task.time_run) == 4);

    PAWL_ASSERT(pawl_insight_next(&self->task) && self->task.state == PAWL_TASK_RUNNING);
    PAWL_ASSERT(!pawl_insight_next(&self->task));
    pawl_signal_set(&done, true);
}
PAWL_END

int main(void)
{
    pawl_insight_start();
    pawl_executor_start(urgent, 0, 1);
    pawl_spawn_on(urgent, preempter, 0);
    pawl_spawn(worker, 3);
    pawl_spawn(inspector, 0);
    pawl_run();
}
