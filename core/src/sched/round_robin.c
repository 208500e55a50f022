/* Time slices for threads of equal priority. Only a thread's own time counts against its slice, or
   a frequent urgent thread would renew it for ever. */
#include "scheduler.h"

static pawl_time_slice *const slice = &pawl_the_scheduler.slice;

static bool has_equals(const pawl_waiter *first)
{
    return first && first->previous != first;
}

/* Whether it has neither blocked nor yielded. */
static bool leads_its_equals(const pawl_waiter *turn)
{
    return *pawl_queue_group(&PAWL_TURNS->ready, turn->priority) == turn;
}

static void charge(pawl_thread *thread, pawl_instant now)
{
    const uint64_t used_us = thread->slice_used_us + pawl_between(slice->since, now).us;
    thread->slice_used_us = used_us < slice->length_us ? (uint32_t)used_us : slice->length_us;
}

/* Runs at each switch. */
static void keep_slices(void)
{
    const pawl_instant now = pawl_port_now();
    if (slice->thread) {
        charge(slice->thread, now);
    }
    if (!leads_its_equals(&pawl_the_scheduler.current->turn)) {
        pawl_the_scheduler.current->slice_used_us = 0;
    }
    pawl_queue *ready = &PAWL_TURNS->ready;
    slice->thread = NULL;
    if (has_equals(ready->first)) {
        if (((pawl_thread *)ready->first)->slice_used_us >= slice->length_us) {
            ((pawl_thread *)ready->first)->slice_used_us = 0;
            pawl_queue_rotate(ready);
        }
        slice->thread = (pawl_thread *)ready->first;
        slice->since = now;
        const uint32_t used_us = slice->thread->slice_used_us;
        const uint32_t left_us = used_us < slice->length_us ? slice->length_us - used_us : 0;
        pawl_alarm_request(PAWL_TURNS, pawl_after(now, pawl_us(left_us)));
    }
    pawl_threads_take_care();
}

void pawl_threads_round_robin(pawl_duration length)
{
    PAWL_REQUIRE(length.us <= pawl_hours(1).us, "a time slice is at most an hour");
    const uint32_t state = pawl_critical_enter();
    slice->length_us = (uint32_t)length.us;
    slice->thread = NULL;
    slice->keep = length.us ? keep_slices : NULL;
    if (pawl_cpu.threads) {
        pawl_threads_take_care();
        pawl_port_switch_soon();
    }
    pawl_critical_exit(state);
}
