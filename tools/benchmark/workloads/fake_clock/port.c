#include "../semihosting.h"

#include <pawl/port/port.h>

#include <stdlib.h>

int main(void);

struct fake_clock fake_clock = {.alarm_us = PAWL_NEVER_US};

pawl_instant pawl_now(void)
{
    return pawl_port_now();
}

void pawl_port_sleep(void)
{
    fake_clock.now_us = fake_clock.alarm_us;
    fake_clock.alarm_us = PAWL_NEVER_US;
    pawl_alarm_rang();
}

void pawl_port_irq_attach(unsigned line, void (*handler)(void), unsigned priority)
{
    pawl_nvic_set_vector(PAWL_IRQ_VECTOR(PAWL_PORT_FIRST_IRQ + line), handler);
    pawl_nvic_set_priority(PAWL_PORT_FIRST_IRQ + line, priority);
}

void exit(int status)
{
    end_emulation(status == 0);
}

static void crash(void)
{
    end_emulation(false);
}

void pawl_fail(pawl_fault fault __attribute__((unused)),
               const char *message __attribute__((unused)),
               const pawl_site *site __attribute__((unused)),
               const pawl_site *earlier __attribute__((unused)))
{
    end_emulation(false);
}

void pawl_port_start(void)
{
    exit(main());
}

PAWL_WEAK_SYSTEM_HANDLERS(crash);

__attribute__((section(".vectors"), used)) const pawl_vector pawl_vectors[] = {
    (pawl_vector)pawl_stack_top, pawl_reset, crash, crash, PAWL_SYSTEM_HANDLER_VECTORS,
};
