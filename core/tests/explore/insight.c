/* Starting to count loses no alarm, a report is of one moment, and every task is listed. */
#include "world.h"

enum { CASES = 3 };
enum { STARTED_AS_ALARM_RINGS, WOKEN_DURING_REPORT, FIRST_SPAWNS };

static PAWL_SIGNAL(bool) event;
static volatile unsigned by_handler;

PAWL_TASK_POOL(subject, 2, {})
{
    if (CASE == STARTED_AS_ALARM_RINGS) {
        PAWL_AWAIT(pawl_sleep(pawl_us(5)));
    } else if (CASE == WOKEN_DURING_REPORT) {
        PAWL_AWAIT(pawl_signal_wait(&event, NULL));
    }
}
PAWL_END

PAWL_TASK(inspector, { pawl_task_report report; })
{
    pawl_insight_start();
    PAWL_ASSERT(pawl_insight_next(&self->report));
    PAWL_ASSERT(self->report.waits_on == (self->report.state == PAWL_TASK_WAITING ? &event : NULL));
}
PAWL_END

static void handler(void)
{
    if (CASE == FIRST_SPAWNS) {
        pawl_spawn(subject, 1);
        by_handler++;
    } else {
        pawl_signal_set(&event, true);
    }
}

int main(void)
{
    if (CASE != STARTED_AS_ALARM_RINGS) {
        interrupt_at_any_moment(handler, 1);
    }
    pawl_spawn(subject, 1);
    if (CASE == FIRST_SPAWNS) {
        pawl_irq_disable(DEVICE_LINE);
    }
    pawl_spawn(inspector, 0);
    pawl_run();

    unsigned listed = 0;
    for (pawl_task_report report = {0}; pawl_insight_next(&report);) {
        listed++;
    }
    PAWL_ASSERT(listed == 2 + by_handler);
}
