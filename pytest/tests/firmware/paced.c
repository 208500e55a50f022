/* Every way to write to the console takes as long as on the Pico 2. It also runs there alone. */
#include <pawl/pawl.h>

#include <stdio.h>
#include <string.h>

/* The UART takes 33 bytes at once, so the last of these has to wait for 64 to be sent. */
enum { SIZE = 97, WAIT_US = 5556, LATENESS_US = 80 };

static char text[SIZE + 1];
static pawl_instant start;
static volatile unsigned ticks;

static void begin(char letter)
{
    memset(text, letter, SIZE);
    ticks = 0;
    start = pawl_now();
}

static bool took(uint64_t us)
{
    const uint64_t passed_us = pawl_between(start, pawl_now()).us;
    return us <= passed_us + 1 && passed_us <= us + LATENESS_US;
}

static void print(void)
{
    printf("%.*s", SIZE, text);
}

static void print_masked(void)
{
    const uint32_t state = pawl_critical_enter();
    print();
    pawl_critical_exit(state);
}

static void write_by_polling(pawl_uart *uart)
{
    size_t sent = pawl_uart_try_write(uart, text, SIZE);
    PAWL_ASSERT(sent == 33);
    while (sent < SIZE) {
        sent += pawl_uart_try_write(uart, text + sent, SIZE - sent);
    }
}

PAWL_TASK(ticker, { char unused; })
{
    for (;;) {
        PAWL_AWAIT(pawl_sleep(pawl_ms(2)));
        ticks++;
    }
}
PAWL_END

PAWL_TASK(writer, { pawl_uart *uart; })
{
    begin('a');
    print();
    PAWL_ASSERT(took(WAIT_US) && ticks == 0);
    PAWL_AWAIT(pawl_sleep(pawl_ms(3)));

    begin('b');
    print_masked();
    PAWL_ASSERT(took(WAIT_US));
    PAWL_AWAIT(pawl_sleep(pawl_ms(3)));

    begin('c');
    pawl_irq_pend(0);
    PAWL_ASSERT(took(WAIT_US));
    PAWL_AWAIT(pawl_sleep(pawl_ms(3)));

    begin('d');
    write_by_polling(self->uart);
    PAWL_ASSERT(took(WAIT_US));
    PAWL_AWAIT(pawl_sleep(pawl_ms(3)));

    /* One byte more than half the FIFO has to wait for the second interrupt. */
    begin('e');
    PAWL_AWAIT(pawl_uart_write(self->uart, text, 33 + 17));
    PAWL_ASSERT(took(WAIT_US / 2) && ticks > 0);
    puts("done");
}
PAWL_END

int main(void)
{
    pawl_irq_attach(0, print, 1);
    pawl_irq_enable(0);
    pawl_spawn(ticker, 1);
    pawl_spawn(writer, 1, .uart = pawl_uart_console());
    pawl_run();
}
