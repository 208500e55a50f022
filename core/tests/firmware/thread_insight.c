/* Insight tells threads from tasks and running from preempted, and gives each its own time. */
#include "blocking.h"

#include <pawl/harness/trace.h>

static PAWL_THREAD(2048) urgent, inspector;
static pawl_mutex lock;

static pawl_task_report report_of(const char *name)
{
    pawl_task_report report = {0};
    do {
        PAWL_ASSERT(pawl_insight_next(&report));
    } while (strcmp(report.name, name) != 0);
    return report;
}

static bool has_run_ms(const char *name, uint64_t count)
{
    return report_of(name).time_run.us / 1000 == count;
}

PAWL_TASK(holder, {})
{
    PAWL_AWAIT(pawl_mutex_lock(&lock));
    pawl_work(pawl_ms(10));
    pawl_mutex_unlock(&lock);
}
PAWL_END

static void preempt(void *unused PAWL_UNUSED)
{
    PAWL_BRANCHES(2) race;
    PAWL_BLOCK(pawl_sleep(pawl_ms(2)));
    pawl_work(pawl_ms(3));
    PAWL_BLOCK(pawl_within(&race, pawl_hours(1), pawl_mutex_lock(&lock)));
    pawl_work(pawl_ms(1));
    pawl_mutex_unlock(&lock);
}

static void inspect(void *unused PAWL_UNUSED)
{
    PAWL_BLOCK(pawl_sleep(pawl_ms(8)));
    const pawl_task_report task = report_of("holder"), thread = report_of("preempt");
    PAWL_ASSERT(!task.is_thread && task.state == PAWL_TASK_PREEMPTED && task.inherits);
    PAWL_ASSERT(thread.is_thread && thread.state == PAWL_TASK_WAITING && thread.polls == 2);
    PAWL_ASSERT(thread.waits_for == task.task && !task.waits_for);
    PAWL_ASSERT(report_of("inspect").state == PAWL_TASK_RUNNING);
    PAWL_ASSERT(report_of("main").state == PAWL_TASK_WAITING);

    const bool is_stack_real = PAWL_PORT_STACK_BYTES(1) > 0;
    PAWL_ASSERT(thread.stack_size == (is_stack_real ? 2048 : 0) && !task.stack_size);
    PAWL_ASSERT(is_stack_real ? thread.stack_used > sizeof(PAWL_BRANCHES(2)) : !thread.stack_used);
    pawl_work(pawl_ms(2));
    PAWL_ASSERT(has_run_ms("inspect", 2));
}

static void (*player)(const pawl_event *event);
static uint32_t players_kinds;

/* A handler must not tear an event, not even that of a thread which goes on. */
static void require_masked(const pawl_event *event)
{
    PAWL_ASSERT(pawl_port_masked());
    if (players_kinds & 1U << event->kind) {
        player(event);
    }
}

int main(void)
{
    player = pawl_trace.observer;
    players_kinds = pawl_trace.observed_kinds;
    pawl_trace.observer = require_masked;
    pawl_trace.observed_kinds |= 1U << PAWL_EVENT_TASK;
    pawl_insight_start();
    pawl_spawn(holder, 1);
    pawl_thread_start(&urgent, preempt, NULL, 2);
    pawl_thread_start(&inspector, inspect, NULL, 3);
    pawl_work(pawl_ms(5));
    pawl_run();
    pawl_work(pawl_ms(1));
    PAWL_BLOCK(pawl_sleep(pawl_ms(50)));
    PAWL_ASSERT(has_run_ms("holder", 10) && has_run_ms("preempt", 4) && has_run_ms("main", 6));
    return 0;
}
