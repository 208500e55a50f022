/* What the firmware tests need beyond the benchmarks' port, which has no harness. */
#include <pawl/port/port.h>
#include <pawl/test.h>

#include <stdint.h>

unsigned pawl_test_choose(unsigned n)
{
    static uint32_t state;
    state = state * 1664525U + 1013904223U;
    return (state >> 16) % n;
}

/* Moves the clock on from alarm to alarm. What preempts the caller at one is not its work. */
void pawl_work(pawl_duration duration)
{
    while (duration.us) {
        const uint32_t state = pawl_critical_enter();
        const pawl_instant start = pawl_now();
        if (pawl_between(start, (pawl_instant){fake_clock.alarm_us}).us <= duration.us) {
            pawl_port_sleep();
        } else {
            fake_clock.now_us += duration.us;
        }
        duration.us -= pawl_elapsed(start).us;
        pawl_critical_exit(state);
    }
}

/* A test prints only to explain the assertion that it is about to fail. */
int printf(const char *format PAWL_UNUSED, ...)
{
    return 0;
}
