/* A microsecond sends `baud` millionths of a bit, so no rounding adds up. */
#include <pawl/harness/harness.h>
#include <pawl/harness/transmitter.h>

enum {
    BYTE = 10 * 1000000,
    FULL = (32 + 1) * BYTE,
    HALF_FULL = (16 + 1) * BYTE,
};

/* The first microsecond at which no more than that is left to send. */
static uint64_t drained_us(const pawl_transmitter *transmitter, uint32_t backlog)
{
    const uint32_t excess = transmitter->backlog - backlog;
    return pawl_after_us(transmitter->taken_us,
                         (excess + transmitter->baud - 1) / transmitter->baud);
}

static uint32_t backlog_at(const pawl_transmitter *transmitter, uint64_t now_us)
{
    const uint64_t sent = pawl_min_us(now_us - transmitter->taken_us, FULL) * transmitter->baud;
    return sent < transmitter->backlog ? transmitter->backlog - (uint32_t)sent : 0;
}

size_t pawl_transmitter_take(pawl_transmitter *transmitter, uint64_t now_us, size_t size)
{
    if (!transmitter->baud) {
        return size;
    }
    const uint32_t backlog = backlog_at(transmitter, now_us);
    const size_t room = (FULL - backlog) / BYTE;
    const size_t taken = size < room ? size : room;
    if (taken) {
        transmitter->backlog = backlog + (uint32_t)taken * BYTE;
        transmitter->taken_us = now_us;
        transmitter->room_us = taken == room ? drained_us(transmitter, FULL - BYTE) : 0;
        /* Another writer keeps the FIFO up, and so puts the interrupt off. */
        if (transmitter->interrupt_us != PAWL_NEVER_US && transmitter->interrupt_us > now_us) {
            transmitter->interrupt_us = drained_us(transmitter, HALF_FULL);
        }
    }
    return taken;
}

bool pawl_transmitter_listen(pawl_transmitter *transmitter, uint64_t now_us)
{
    const bool has_room = now_us >= transmitter->room_us;
    transmitter->interrupt_us = has_room ? PAWL_NEVER_US : drained_us(transmitter, HALF_FULL);
    return has_room;
}

void pawl_transmitter_settle(pawl_transmitter *transmitter, uint64_t now_us)
{
    transmitter->backlog = backlog_at(transmitter, now_us);
    transmitter->taken_us = now_us;
    transmitter->room_us = pawl_max_us(transmitter->room_us, now_us);
}
