/* The pace of the console's transmitter, for targets that run scenarios. It is the Pico 2's: a FIFO
   of 32 bytes before a shift register, ten bits to a byte, and an interrupt as the FIFO drains to
   half. It holds no bytes and reads no clock: a target gives the time, which never goes back. */
#pragma once

#include <pawl/time.h>

#include <stddef.h>

PAWL_BEGIN_DECLS

typedef struct {
    uint32_t baud;     /* 0 lifts the pace. */
    uint32_t backlog;  /* What was left to send at `taken_us`, in millionths of a bit. */
    uint64_t taken_us; /* When it last took a byte. */
    uint64_t room_us;  /* It takes no byte before this. 0 unless the last byte filled it. */
    uint64_t
        interrupt_us; /* Never, unless it is asked for. The target raises it, and resets this. */
} pawl_transmitter;

static inline pawl_transmitter pawl_transmitter_at(uint32_t baud)
{
    return (pawl_transmitter)PAWL_BRACED(.baud = baud, .interrupt_us = PAWL_NEVER_US);
}

/* Returns how many of so many bytes it takes. */
size_t pawl_transmitter_take(pawl_transmitter *transmitter, uint64_t now_us, size_t size);

/* Asks for one interrupt. Returns true if that is due at once, and else sets `interrupt_us`. */
bool pawl_transmitter_listen(pawl_transmitter *transmitter, uint64_t now_us);

/* Restates its past as of `now_us`, so that two with the same future are equal. */
void pawl_transmitter_settle(pawl_transmitter *transmitter, uint64_t now_us);

PAWL_END_DECLS
