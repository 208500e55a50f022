/* What only firmware that runs alone can show. TRIAL names the function to run. */
#include <pawl/pawl.h>
#include <pawl_rp2350.h>

#include <stdio.h>
#include <string.h>

#ifndef TRIAL
#define TRIAL sleep_on_events
#endif

enum { BUTTON = 16, LINE = 0 };

static volatile unsigned interrupts;

static void count_interrupt(void)
{
    interrupts++;
}

static void start_line(void)
{
    pawl_irq_attach(LINE, count_interrupt, 1);
    pawl_irq_enable(LINE);
}

/* The button is pressed once, long after the start. */
void sleep_on_events(void)
{
    start_line();
    pawl_gpio_route(pawl_gpio_input(BUTTON, PAWL_PULL_UP), PAWL_FALLING, LINE);

    pawl_irq_pend(LINE);
    __asm__ volatile("wfe"); /* The handler has set the flag. */
    printf("%lu ms\n", (unsigned long)(pawl_now().us / 1000));
    __asm__ volatile("sev\n\twfe\n\twfe");
    printf("%lu ms, %u interrupts\n", (unsigned long)(pawl_now().us / 1000), interrupts);
}

void lose_exclusive_access(void)
{
    static uint32_t word;
    uint32_t value, undisturbed, interrupted;
    start_line();
    __asm__ volatile("ldrex %0, %1" : "=r"(value) : "Q"(word));
    __asm__ volatile("strex %0, %2, %1" : "=&r"(undisturbed), "=Q"(word) : "r"(value));
    __asm__ volatile("ldrex %0, %1" : "=r"(value) : "Q"(word));
    pawl_irq_pend(LINE);
    __asm__ volatile("strex %0, %2, %1" : "=&r"(interrupted), "=Q"(word) : "r"(value));
    printf("strex gives %lu, then %lu\n", (unsigned long)undisturbed, (unsigned long)interrupted);
}

void starve_watchdog(void)
{
    if (pawl_watchdog_caused_reset()) {
        puts("reset by the watchdog");
        return;
    }
    puts("first start");
    pawl_watchdog *watchdog = pawl_watchdog_start(pawl_ms(10));
    for (unsigned meals = 0; meals < 3; meals++) {
        pawl_work(pawl_ms(9));
        pawl_watchdog_feed(watchdog);
    }
}

PAWL_TASK(sleeper, {})
{
    PAWL_AWAIT(pawl_sleep_until((pawl_instant){pawl_hours(3).us}));
    printf("%lu us late\n", (unsigned long)(pawl_now().us - pawl_hours(3).us));
}
PAWL_END

void sleep_past_two_wraps(void)
{
    pawl_spawn(sleeper, 1);
    pawl_run();
}

PAWL_TASK(impatient_writer, {
    pawl_uart *uart;
    pawl_dma *dma;
    PAWL_BRANCHES(2) race;
    char stars[1000];
})
{
    memset(self->stars, '*', sizeof self->stars);
    PAWL_AWAIT(pawl_within(&self->race, pawl_ms(5),
                           pawl_dma_uart_write(self->dma, self->uart, self->stars, 1000)));
    PAWL_ASSERT(pawl_timed_out(&self->race));
    printf("%u\n", (unsigned)pawl_dma_moved(self->dma));
}
PAWL_END

void cancel_dma_write(void)
{
    pawl_spawn(impatient_writer, 1, .uart = pawl_uart_console(), .dma = pawl_dma_channel(0));
    pawl_run();
}

void claim_dma_twice(void)
{
    pawl_dma_channel(3); /* FIRST CLAIM */
    pawl_dma_channel(3); /* SECOND CLAIM */
}

void print_masked(void)
{
    pawl_critical_enter();
    for (unsigned line = 0; line < 400; line++) {
        printf("line %u\n", line);
    }
}

void crash(void)
{
    __builtin_trap();
}

int main(void)
{
    pawl_work(pawl_ms(5)); /* USB is quiet by then. */
    TRIAL();
}
