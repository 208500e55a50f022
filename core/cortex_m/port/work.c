/* pawl_work for a guest, which has only its clock to go by. */
#include <pawl/port/port.h>

/* A turn of the loop that takes longer than one under the mask was preempted. */
void pawl_work(pawl_duration duration)
{
    const uint32_t state = pawl_critical_enter();
    pawl_instant last = pawl_port_now();
    const uint64_t longest_us = 2 * pawl_elapsed(last).us + 1;
    pawl_critical_exit(state);

    for (uint64_t done_us = 0; done_us < duration.us;) {
        const uint64_t turn_us = pawl_elapsed(last).us;
        last.us += turn_us;
        done_us += turn_us < longest_us ? turn_us : longest_us;
    }
}
