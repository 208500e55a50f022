/* Shares the one alarm among the executors. */
#include "timers.h"

pawl_secondary_executor *pawl_secondary_executors;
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

PAWL_NOINLINE static void ring_secondary_executors(void)
{
    for (pawl_secondary_executor *each = pawl_secondary_executors; each; each = each->next) {
        ring_if_due(each);
    }
}

void pawl_alarm_rang(void)
{
    pawl_main_executor.gate = PAWL_GATE_ALARM;
    if (pawl_secondary_executors) {
        ring_secondary_executors();
    }
    if (pawl_alarm_guest) {
        pawl_alarm_guest();
    }
}
