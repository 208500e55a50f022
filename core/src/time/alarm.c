/* Shares the one alarm among the executors. */
#include <pawl/detail/timers.h>

static void (*share_ring)(void); /* Null while the main executor has the alarm to itself. */
void (*pawl_alarm_guest)(void);

/* An urgent executor is disturbed only for a deadline of its own. */
static void ring_if_due(pawl_secondary_executor *executor)
{
    const uint32_t state = pawl_critical_enter();
    if (executor->alarm_us <= pawl_port_now().us) {
        executor->alarm_us = PAWL_NEVER_US;
        executor->executor.gate = PAWL_GATE_ALARM;
        pawl_executor_notify(&executor->executor);
    } else {
        pawl_port_alarm_by((pawl_instant){executor->alarm_us});
    }
    pawl_critical_exit(state);
}

static void ring_others(void)
{
    for (pawl_secondary_executor *each = pawl_cpu.secondary_executors; each; each = each->next) {
        ring_if_due(each);
    }
    if (pawl_alarm_guest) {
        pawl_alarm_guest();
    }
}

void pawl_executor_enlist(pawl_secondary_executor *executor)
{
    share_ring = ring_others;
    executor->alarm_us = PAWL_NEVER_US;
    executor->next = pawl_cpu.secondary_executors;
    pawl_cpu.secondary_executors = executor;
}

void pawl_alarm_invite(void (*guest)(void))
{
    pawl_alarm_guest = guest;
    share_ring = ring_others;
}

void pawl_alarm_rang(void)
{
    pawl_cpu.main_executor.gate = PAWL_GATE_ALARM;
    if (share_ring) {
        share_ring();
    }
}
