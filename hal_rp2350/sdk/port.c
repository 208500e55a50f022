/* Time, interrupts, sleep and failure, on the SDK's own. */
#include <pawl/port/port.h>
#include <pawl/watchdog.h>

#include <hardware/irq.h>
#include <hardware/sync.h>
#include <hardware/timer.h>
#include <hardware/watchdog.h>

_Static_assert(PAWL_PORT_IRQ_COUNT == NUM_IRQS && PAWL_PORT_FIRST_IRQ == FIRST_USER_IRQ,
               "pawl_port.h describes this chip");

static unsigned alarm_number;
static uint64_t alarm_us = PAWL_NEVER_US;

pawl_instant pawl_port_now(void)
{
    return (pawl_instant){time_us_64()};
}

pawl_instant pawl_now(void)
{
    return pawl_port_now();
}

static void ring(unsigned number PAWL_UNUSED)
{
    alarm_us = PAWL_NEVER_US;
    pawl_alarm_rang();
}

/* After the SDK's start, and before the firmware's own constructors. */
__attribute__((constructor(101))) static void claim_alarm(void)
{
    alarm_number = (unsigned)hardware_alarm_claim_unused(true);
    hardware_alarm_set_callback(alarm_number, ring);
    pawl_nvic_set_priority(hardware_alarm_get_irq_num(alarm_number), PAWL_IRQ_PRIORITY_MAX);
}

/* A target that is missed is set again just ahead. hardware_alarm_force_irq would not do: the SDK
   ignores it while it remembers a target in a later wrap of the timer. */
void pawl_port_alarm_by(pawl_instant deadline)
{
    PAWL_REQUIRE(get_core_num() == 0, "Pawl runs on core 0 alone");
    if (deadline.us < alarm_us) {
        alarm_us = deadline.us;
        uint64_t target_us = MIN(alarm_us, INT64_MAX);
        for (unsigned lead_us = 2;
             hardware_alarm_set_target(alarm_number, from_us_since_boot(target_us)); lead_us *= 2) {
            target_us = time_us_64() + lead_us;
        }
    }
}

void pawl_port_sleep(void)
{
    PAWL_REQUIRE(get_core_num() == 0, "Pawl runs on core 0 alone");
    __dsb();
    __wfi();
}

void pawl_port_irq_attach(unsigned line, void (*handler)(void), unsigned priority)
{
    const unsigned irq = PAWL_IRQ_OF(line);
    PAWL_REQUIRE(!irq_has_handler(irq), "this interrupt already has a handler, through the SDK");
    if (irq >= FIRST_USER_IRQ) {
        user_irq_claim(irq);
    }
    irq_set_exclusive_handler(irq, handler);
    pawl_nvic_set_priority(irq, priority);
}

void pawl_fail(pawl_fault fault PAWL_UNUSED, const char *message, const pawl_site *site,
               const pawl_site *earlier PAWL_UNUSED)
{
    message = message ? message : "the firmware has failed";
    if (site) {
        panic("%s:%u: %s: %s", site->file, (unsigned)site->line, message, site->text);
    }
    panic("%s", message);
}

void pawl_port_watchdog_start(uint32_t timeout_us)
{
    watchdog_enable((timeout_us + 999) / 1000, true);
}

void pawl_port_watchdog_feed(uint32_t timeout_us PAWL_UNUSED)
{
    watchdog_update();
}

bool pawl_watchdog_caused_reset(void)
{
    return watchdog_enable_caused_reboot();
}
