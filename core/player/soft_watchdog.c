#include <pawl/harness/soft_watchdog.h>
#include <pawl/port/port.h>
#include <pawl/watchdog.h>

uint64_t pawl_soft_watchdog_due_us = PAWL_NEVER_US;

void pawl_soft_watchdog_check(void)
{
    if (pawl_port_now().us >= pawl_soft_watchdog_due_us) {
        pawl_fail(PAWL_FAULT_CRASH, PAWL_WATCHDOG_UNFED, NULL, NULL);
    }
}

void pawl_port_watchdog_feed(uint32_t timeout_us)
{
    const uint32_t state = pawl_critical_enter();
    pawl_soft_watchdog_check();
    pawl_soft_watchdog_due_us = pawl_after(pawl_port_now(), pawl_us(timeout_us + 1)).us;
    pawl_critical_exit(state);
}

void pawl_port_watchdog_start(uint32_t timeout_us)
{
    pawl_port_watchdog_feed(timeout_us);
}

bool pawl_watchdog_caused_reset(void)
{
    return false;
}
