#include "board.h"

#define SYSTICK_CONTROL PAWL_REGISTER(0xE000E010)
#define SYSTICK_RELOAD PAWL_REGISTER(0xE000E014)

enum { TICK_US = 1000, CYCLES_PER_TICK = 20000, SYSTICK_RUN_WITH_INTERRUPT = 7 };

int main(void);

static uint64_t now_us;

static void tick(void)
{
    now_us += TICK_US;
    pawl_alarm_rang();
}

/* One LDRD, which the core starts afresh if the tick interrupts it. */
pawl_instant pawl_port_now(void)
{
    return (pawl_instant){*(volatile uint64_t *)&now_us};
}

void pawl_port_sleep(void)
{
    __asm__ volatile("wfi");
}

static _Noreturn void halt(void)
{
    for (;;) {
    }
}

void pawl_fail(pawl_fault fault __attribute__((unused)),
               const char *message __attribute__((unused)),
               const pawl_site *site __attribute__((unused)),
               const pawl_site *earlier __attribute__((unused)))
{
    halt();
}

void pawl_port_start(void)
{
    SYSTICK_RELOAD = CYCLES_PER_TICK - 1;
    SYSTICK_CONTROL = SYSTICK_RUN_WITH_INTERRUPT;
    main();
    halt();
}

__attribute__((section(".vectors"), used)) const pawl_vector pawl_vectors[] = {
    (pawl_vector)pawl_stack_top,
    pawl_reset,
    halt,
    halt,
    [PAWL_SYSTEM_VECTORS - 1] = tick,
    [PAWL_SYSTEM_VECTORS + BUTTON_IRQ] = button_handler,
};
