/* The calls of include/pawl_port.h: the simulator's own inline functions, each behind a step. */
#include "access.h"

void pawl_explored_mask(void)
{
    pawl_critical_enter();
}

void pawl_explored_unmask(void)
{
    pawl_critical_exit(false);
}

bool pawl_explored_masked(void)
{
    return pawl_port_masked();
}

bool pawl_explored_in_handler(void)
{
    return pawl_port_in_handler();
}

unsigned pawl_explored_context(void)
{
    return pawl_port_context();
}

pawl_instant pawl_explored_now(void)
{
    pawl_sim_point(PAWL_SIM_PLAIN_POINT);
    return pawl_port_now();
}

/* The second point is the first at which this alarm can pass. */
void pawl_explored_alarm_by(pawl_instant deadline)
{
    pawl_sim_point(PAWL_SIM_PLAIN_POINT);
    pawl_port_alarm_by(deadline);
    pawl_sim_point(PAWL_SIM_PLAIN_POINT);
}

/* In line, the count of past events would linger in the caller's registers, and tell equal states
   apart. Only a step of a scenario can tell when an event came. */
void pawl_explored_record(unsigned kind, uint64_t subject, uint32_t value)
{
    if (pawl_trace.observed_kinds >> kind & 1) {
        pawl_sim_point(PAWL_SIM_PLAIN_POINT);
    }
    pawl_access_settle();
    pawl_trace_append((pawl_event_kind)kind, subject, value);
}
