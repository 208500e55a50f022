#include <pawl/driver/claim.h>
#include <pawl/harness/soft_watchdog.h>
#include <pawl/watchdog.h>

struct pawl_watchdog {
    uint32_t timeout_us;
    pawl_claim claim;
};

static pawl_watchdog the_watchdog;

uintptr_t pawl_watchdog_feeder;

static inline void note_feeder(const void *return_address)
{
    if (PAWL_CHECKED) {
        pawl_watchdog_feeder = (uintptr_t)return_address;
    }
}

pawl_watchdog *pawl_watchdog_claim(pawl_duration timeout, const pawl_site *site)
{
    if (timeout.us == 0 || timeout.us > PAWL_WATCHDOG_MAX_US) {
        pawl_fail(PAWL_FAULT_MISUSE, "a watchdog's timeout runs from 1 us to 16.7 s", site, NULL);
    }
    pawl_claim_take(&the_watchdog.claim, "the watchdog is already started", site);
    the_watchdog.timeout_us = (uint32_t)timeout.us;
    note_feeder(__builtin_return_address(0));
    pawl_port_watchdog_start(the_watchdog.timeout_us);
    return &the_watchdog;
}

void pawl_watchdog_feed(pawl_watchdog *watchdog)
{
    PAWL_REQUIRE(watchdog == &the_watchdog, "the watchdog is not started; see pawl_watchdog_start");
    pawl_port_watchdog_feed(watchdog->timeout_us);
    note_feeder(__builtin_return_address(0));
}
