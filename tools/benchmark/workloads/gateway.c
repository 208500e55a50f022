/* A gateway of ten tasks and two threads, over an interrupt executor with a 1 ms loop. It has a
   keypad, timeouts and a serial protocol. -DBUG=1 tears a record that a thread reads; -DBUG=2 drops
   a key that comes as the queue is drained. */
#include <pawl/pawl.h>

#include <stdio.h>

#ifndef BUG
#define BUG 0
#endif

enum { KEY_PIN = 16, DOOR_PIN = 17, RELAY_PIN = 2, LED_PIN = 25, KEY_LINE = 1, CONTROL_LINE = 0 };
enum { DEBOUNCE_US = 30000, RADIOS = 3 };

PAWL_INTERRUPT_EXECUTOR(control);
static PAWL_THREAD(2048) archiver, reporter;
static PAWL_CHANNEL(unsigned, 4) packets, replies;
static PAWL_CHANNEL(char, 8) commands;
static pawl_semaphore is_dirty;
static pawl_mutex log_lock;

static volatile struct {
    unsigned opened, checksum;
} door_record;
static volatile unsigned keys_waiting, position;
static unsigned keys, entries, archived;

static void on_key(void)
{
    static pawl_instant deaf_until;
    if (pawl_reached(deaf_until)) {
        deaf_until = pawl_after(pawl_now(), pawl_us(DEBOUNCE_US));
        keys_waiting++;
    }
}

PAWL_TASK(servo, { pawl_ticker period; })
{
    for (self->period = pawl_ticker_every(pawl_ms(1));;) {
        PAWL_AWAIT(pawl_ticker_next(&self->period));
        position = (position + 3) % 1000;
    }
}
PAWL_END

PAWL_TASK(door, { pawl_input pin; })
{
    for (;;) {
        PAWL_AWAIT(pawl_gpio_wait_level(self->pin, false));
        door_record.opened++;
        door_record.checksum = 7 * door_record.opened;
        pawl_semaphore_release(&is_dirty, 1);
        PAWL_AWAIT(pawl_sleep(pawl_ms(30)));
        PAWL_AWAIT(pawl_gpio_wait_level(self->pin, true));
        PAWL_AWAIT(pawl_sleep(pawl_ms(30)));
    }
}
PAWL_END

PAWL_TASK(keypad, { unsigned taken; })
{
    for (;;) {
        PAWL_AWAIT(pawl_sleep(pawl_ms(50)));
#if BUG == 2
        self->taken = keys_waiting;
        keys_waiting = 0;
#else
        self->taken = __atomic_exchange_n(&keys_waiting, 0, __ATOMIC_RELAXED);
#endif
        if (self->taken) {
            printf("key %u\n", keys += self->taken);
        }
    }
}
PAWL_END

PAWL_TASK_POOL(radio, RADIOS, {
    unsigned period_ms, reply;
    PAWL_BRANCHES(2) limit;
})
{
    for (;;) {
        PAWL_AWAIT(pawl_sleep(pawl_ms(self->period_ms)));
        PAWL_AWAIT(pawl_channel_send(&packets, self->period_ms));
        PAWL_AWAIT(
            pawl_within(&self->limit, pawl_ms(50), pawl_channel_receive(&replies, &self->reply)));
        PAWL_ASSERT(!pawl_timed_out(&self->limit));
    }
}
PAWL_END

PAWL_TASK(router, {
    unsigned packet;
    char command;
    pawl_output relay;
    PAWL_BRANCHES(2) either;
})
{
    for (;;) {
        PAWL_AWAIT(pawl_select(&self->either, pawl_channel_receive(&packets, &self->packet),
                               pawl_channel_receive(&commands, &self->command)));
        if (pawl_winner(&self->either) == 0) {
            PAWL_AWAIT(pawl_channel_send(&replies, self->packet + 1));
        } else {
            pawl_gpio_write(self->relay, self->command == '1');
            printf("relay %c\n", self->command);
        }
    }
}
PAWL_END

PAWL_TASK(protocol, {
    pawl_uart *uart;
    char frame[2];
})
{
    for (;;) {
        PAWL_AWAIT(pawl_uart_read(self->uart, self->frame, sizeof self->frame));
        PAWL_AWAIT(pawl_channel_send(&commands, self->frame[1]));
    }
}
PAWL_END

PAWL_TASK(journal, {})
{
    for (;;) {
        PAWL_AWAIT(pawl_sleep(pawl_ms(125)));
        PAWL_AWAIT(pawl_mutex_lock(&log_lock));
        entries++;
        pawl_mutex_unlock(&log_lock);
    }
}
PAWL_END

PAWL_TASK(heartbeat, { pawl_output led; })
{
    for (;;) {
        PAWL_AWAIT(pawl_sleep(pawl_ms(500)));
        pawl_gpio_toggle(self->led);
    }
}
PAWL_END

static void archive(void *unused PAWL_UNUSED)
{
    for (;;) {
        PAWL_BLOCK(pawl_semaphore_acquire(&is_dirty, 1));
        PAWL_BLOCK(pawl_mutex_lock(&log_lock));
        PAWL_BLOCK(pawl_sleep(pawl_ms(8)));
        pawl_mutex_unlock(&log_lock);
        printf("archived %u\n", ++archived);
    }
}

static void report(void *unused PAWL_UNUSED)
{
    for (;;) {
        PAWL_BLOCK(pawl_sleep(pawl_ms(700)));
        const uint32_t state = BUG == 1 ? 0 : pawl_critical_enter();
        const unsigned opened = door_record.opened, checksum = door_record.checksum;
        if (BUG != 1) {
            pawl_critical_exit(state);
        }
        PAWL_ASSERT(checksum == 7 * opened);
    }
}

int main(void)
{
    pawl_irq_attach(KEY_LINE, on_key, 2);
    pawl_irq_enable(KEY_LINE);
    pawl_gpio_route(pawl_gpio_input(KEY_PIN, PAWL_PULL_UP), PAWL_FALLING, KEY_LINE);
    pawl_executor_start(control, CONTROL_LINE, 1);
    pawl_spawn_on(control, servo, 2);
    pawl_spawn_on(control, door, 1, .pin = pawl_gpio_input(DOOR_PIN, PAWL_PULL_UP));
    pawl_spawn(keypad, 2);
    for (unsigned i = 0; i < RADIOS; i++) {
        pawl_spawn(radio, 1, .period_ms = 40 + 15 * i);
    }
    pawl_spawn(router, 3, .relay = pawl_gpio_output(RELAY_PIN, false));
    pawl_spawn(protocol, 2, .uart = pawl_uart_console());
    pawl_spawn(journal, 1);
    pawl_spawn(heartbeat, 0, .led = pawl_gpio_output(LED_PIN, false));
    pawl_thread_start(&archiver, archive, NULL, 2);
    pawl_thread_start(&reporter, report, NULL, 1);
    pawl_run();
}
