#include "uart.h"

/* A waiter's `amount` is the bytes still to move, and its `mode` says that a newline ends it. */

static pawl_uart console;

void pawl_uart_take(pawl_uart *uart, const pawl_uart_driver *driver, const char *if_claimed,
                    const pawl_site *site)
{
    pawl_claim_take(&uart->claim, if_claimed, site);
    uart->lanes[PAWL_UART_RECEIVE].driver = uart->lanes[PAWL_UART_TRANSMIT].driver = driver;
    uart->lanes[PAWL_UART_TRANSMIT].direction = PAWL_UART_TRANSMIT;
}

pawl_uart *pawl_uart_claim(const pawl_site *site)
{
    static const pawl_uart_driver driver = {pawl_port_uart_get, pawl_port_uart_put,
                                            pawl_port_uart_listen};
    pawl_uart_take(&console, &driver, "the console's UART is already claimed", site);
    return &console;
}

bool pawl_uart_is_console(const pawl_uart *uart)
{
    return uart == &console;
}

static pawl_uart_lane *lane_of(pawl_uart *uart, pawl_uart_direction direction)
{
    PAWL_REQUIRE(uart && uart->claim.taken, "this UART is not claimed; see pawl_uart_console");
    return &uart->lanes[direction];
}

static bool move_byte(pawl_waiter *waiter, const pawl_uart_lane *lane)
{
    uint8_t *byte = waiter->destination;
    if (!(lane->direction == PAWL_UART_TRANSMIT ? lane->driver->put(*byte)
                                                : lane->driver->get(byte))) {
        return false;
    }
    waiter->destination = byte + 1;
    waiter->amount--;
    if (waiter->mode) {
        byte[1] = '\0';
        waiter->amount = *byte == '\n' ? 0 : waiter->amount;
    }
    return true;
}

static void take_turn(pawl_watched_queue *current)
{
    pawl_uart_lane *lane = (pawl_uart_lane *)current;
    if (!current->queue.first && lane->waiters.first) {
        pawl_park_watched(current, pawl_queue_pop(&lane->waiters), take_turn);
        lane->driver->listen(lane->direction);
    }
}

/* The handler moves every byte, so a transfer has one path. It masks for one byte at a time. */
void pawl_uart_serve(pawl_uart_lane *lane)
{
    pawl_port_mask();
    for (pawl_waiter *waiter; (waiter = lane->current.queue.first); pawl_admit_interrupts()) {
        if (!move_byte(waiter, lane)) {
            lane->driver->listen(lane->direction);
            break;
        }
        if (!waiter->amount) {
            pawl_wake(pawl_queue_pop(&lane->current.queue));
            take_turn(&lane->current);
        }
    }
    pawl_port_unmask();
}

void pawl_uart_ready(pawl_uart_direction direction)
{
    pawl_uart_serve(&console.lanes[direction]);
}

static pawl_status start(pawl_waiter *waiter, pawl_uart_lane *lane, const void *memory, size_t size,
                         bool is_line)
{
    pawl_require_lasting(memory);
    pawl_wait_begin(waiter);
    waiter->source = memory;
    waiter->amount = pawl_amount(size);
    waiter->mode = is_line;
    if (size == 0) {
        return PAWL_DONE;
    }
    const pawl_status parked = pawl_park(&lane->waiters, waiter);
    take_turn(&lane->current);
    return parked;
}

pawl_status pawl_uart_read_start(pawl_waiter *waiter, pawl_uart *uart, void *buffer, size_t size)
{
    return start(waiter, lane_of(uart, PAWL_UART_RECEIVE), buffer, size, false);
}

pawl_status pawl_uart_read_line_start(pawl_waiter *waiter, pawl_uart *uart, char *buffer,
                                      size_t size)
{
    PAWL_REQUIRE(size >= 2, "a line's buffer needs room for a byte and the null byte");
    buffer[0] = '\0';
    return start(waiter, lane_of(uart, PAWL_UART_RECEIVE), buffer, size - 1, true);
}

pawl_status pawl_uart_write_start(pawl_waiter *waiter, pawl_uart *uart, const void *data,
                                  size_t size)
{
    return start(waiter, lane_of(uart, PAWL_UART_TRANSMIT), data, size, false);
}

static size_t try_transfer(const pawl_uart_lane *lane, const void *memory, size_t size)
{
    pawl_waiter request = {.source = memory};
    size_t count = 0;
    for (bool moved = true; moved && count < size; count += moved) {
        const uint32_t state = pawl_critical_enter();
        moved = !lane->current.queue.first && !lane->waiters.first && move_byte(&request, lane);
        pawl_critical_exit(state);
    }
    return count;
}

size_t pawl_uart_try_read(pawl_uart *uart, void *buffer, size_t size)
{
    return try_transfer(lane_of(uart, PAWL_UART_RECEIVE), buffer, size);
}

size_t pawl_uart_try_write(pawl_uart *uart, const void *data, size_t size)
{
    return try_transfer(lane_of(uart, PAWL_UART_TRANSMIT), data, size);
}
