#include <pawl/claim.h>
#include <pawl/uart.h>
#include <pawl/wait.h>

/* One direction. A transfer that has begun keeps its turn, whoever comes later. */
typedef struct {
    pawl_waiter *current;
    pawl_queue waiters;
} uart_lane;

struct pawl_uart {
    uart_lane lanes[2];
    pawl_claim claim;
};

/* A waiter's mode. Its `amount` is the bytes still to move. */
enum { READ, READ_LINE, WRITE };

static pawl_uart console;

pawl_uart *pawl_uart_claim(const pawl_site *site)
{
    pawl_claim_take(&console.claim, "the console's UART is already claimed", site);
    return &console;
}

static uart_lane *lane_of(pawl_uart *uart, pawl_uart_direction direction)
{
    PAWL_REQUIRE(uart == &console, "this UART is not claimed; see pawl_uart_console");
    return &uart->lanes[direction];
}

static bool move_byte(pawl_waiter *waiter)
{
    uint8_t *byte = waiter->destination;
    if (!(waiter->mode == WRITE ? pawl_port_uart_put(*byte) : pawl_port_uart_get(byte))) {
        return false;
    }
    waiter->destination = byte + 1;
    waiter->amount--;
    if (waiter->mode == READ_LINE) {
        byte[1] = '\0';
        waiter->amount = *byte == '\n' ? 0 : waiter->amount;
    }
    return true;
}

/* Moves bytes until the transfer is whole, or else asks the port to say when more can move.
   Entered and left masked, but it masks for one byte at a time. */
static bool transfer(pawl_waiter *waiter, pawl_uart_direction direction)
{
    while (waiter->amount) {
        if (!move_byte(waiter)) {
            pawl_port_uart_listen(direction);
            return false;
        }
        pawl_admit_interrupts();
    }
    return true;
}

void pawl_uart_ready(pawl_uart_direction direction)
{
    uart_lane *lane = &console.lanes[direction];
    pawl_port_mask();
    while (lane->current && transfer(lane->current, direction)) {
        pawl_wake(lane->current);
        lane->current = pawl_queue_pop(&lane->waiters);
    }
    pawl_port_unmask();
}

static pawl_status start(pawl_waiter *waiter, pawl_uart *uart, unsigned mode, const void *memory,
                         size_t size)
{
    pawl_require_lasting(memory);
    waiter->source = memory;
    waiter->amount = size;
    waiter->mode = (uint8_t)mode;

    const pawl_uart_direction direction = mode == WRITE ? PAWL_UART_TRANSMIT : PAWL_UART_RECEIVE;
    uart_lane *lane = lane_of(uart, direction);
    pawl_wait_begin();
    if (size == 0) {
        return pawl_wait_done();
    }
    if (lane->current) {
        return pawl_park(&lane->waiters, waiter);
    }
    /* The handler moves every byte, so a transfer has one path and always suspends. */
    lane->current = waiter;
    pawl_waiter_note(waiter, PAWL_TASK_WAITING);
    pawl_port_uart_listen(direction);
    return PAWL_SUSPENDED;
}

pawl_status pawl_uart_read_start(pawl_waiter *waiter, pawl_uart *uart, void *buffer, size_t size)
{
    return start(waiter, uart, READ, buffer, size);
}

pawl_status pawl_uart_read_line_start(pawl_waiter *waiter, pawl_uart *uart, char *buffer,
                                      size_t size)
{
    PAWL_REQUIRE(size >= 2, "a line's buffer needs room for a byte and the null byte");
    return start(waiter, uart, READ_LINE, buffer, size - 1);
}

pawl_status pawl_uart_write_start(pawl_waiter *waiter, pawl_uart *uart, const void *data,
                                  size_t size)
{
    return start(waiter, uart, WRITE, data, size);
}

static size_t try_transfer(const uart_lane *lane, pawl_waiter request)
{
    const size_t size = request.amount;
    for (bool moved = true; moved && request.amount;) {
        const uint32_t state = pawl_critical_enter();
        moved = !lane->current && move_byte(&request);
        pawl_critical_exit(state);
    }
    return size - request.amount;
}

size_t pawl_uart_try_read(pawl_uart *uart, void *buffer, size_t size)
{
    return try_transfer(lane_of(uart, PAWL_UART_RECEIVE),
                        (pawl_waiter){.destination = buffer, .amount = size, .mode = READ});
}

size_t pawl_uart_try_write(pawl_uart *uart, const void *data, size_t size)
{
    return try_transfer(lane_of(uart, PAWL_UART_TRANSMIT),
                        (pawl_waiter){.source = data, .amount = size, .mode = WRITE});
}
