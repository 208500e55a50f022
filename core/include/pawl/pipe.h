/* A pipe carries a stream of bytes, in pieces of any size.

       static PAWL_PIPE(64) received;

       overruns += count - pawl_pipe_try_write(&received, fifo, count);

       PAWL_AWAIT(pawl_pipe_read(&received, self->buffer, sizeof self->buffer));
       parse(self->buffer, pawl_outcome());

   Zero is an empty pipe, which owns its buffer. A wait's own bytes must last until it is over. Any
   number of tasks may read and write; those that must wait are served by priority, then by arrival.
   Interrupts are masked while one piece is copied, so its size, and at most the capacity, bounds
   their latency.

   Handlers may call the `try_` forms. A cancelled read or write has moved nothing. */
#pragma once

#include <pawl/channel.h>
#include <pawl/task.h>

PAWL_BEGIN_DECLS

#define PAWL_PIPE(capacity)                                                                        \
    struct {                                                                                       \
        PAWL_STATIC_ASSERT((capacity) >= 1 && (capacity) <= UINT16_MAX,                            \
                           "a pipe holds from 1 to 65535 bytes");                                  \
        pawl_pipe channel;                                                                         \
        uint8_t slots[capacity];                                                                   \
    }

/* Awaitable: waits until a byte can move, and then moves as many as can, up to `size`. pawl_outcome
   is their number. With a `size` of 0 they end at once. */
#define pawl_pipe_read(pipe_, buffer, size)                                                        \
    pawl_pipe_start(PAWL_WAITER, PAWL_PIPE_READING(pipe_, buffer), size)
#define pawl_pipe_write(pipe_, data, size)                                                         \
    pawl_pipe_start(PAWL_WAITER, PAWL_PIPE_WRITING(pipe_, data), size)

/* These return how many bytes could move at once, which may be 0. */
#define pawl_pipe_try_read(pipe_, buffer, size)                                                    \
    pawl_pipe_move(PAWL_PIPE_READING(pipe_, buffer), size)
#define pawl_pipe_try_write(pipe_, data, size) pawl_pipe_move(PAWL_PIPE_WRITING(pipe_, data), size)

/* Awaitable: moves all `size` bytes, piece by piece, so other tasks' pieces may come in between.
   `frame` points to a pawl_pipe_transfer_frame in the caller's frame. These are async functions,
   and may be cancelled part-way: pawl_pipe_transferred then tells how far they came. */
#define pawl_pipe_read_all(pipe_, frame, buffer, size)                                             \
    pawl_call(pawl_pipe_transfer, frame, PAWL_PIPE_READING(pipe_, buffer), (size_t)(size), 0)
#define pawl_pipe_write_all(pipe_, frame, data, size)                                              \
    pawl_call(pawl_pipe_transfer, frame, PAWL_PIPE_WRITING(pipe_, data), (size_t)(size), 0)
#define pawl_pipe_transferred(frame) ((size_t)(frame)->fields.done)

/* ---- The pipe behind the macros ---- */

typedef enum { PAWL_PIPE_READ, PAWL_PIPE_WRITE } pawl_pipe_direction;

typedef struct {
    pawl_queue waiters[2]; /* For each direction. */
    uint16_t count;
    uint16_t oldest;
} pawl_pipe;

PAWL_ASYNC_DECLARE(pawl_pipe_transfer, {
    pawl_pipe *pipe;
    const pawl_channel_layout *layout;
    pawl_pipe_direction direction;
    const void *memory;
    size_t size;
    size_t done;
});

/* Both directions pass their memory as constant, so this is where a constant buffer is refused. */
#define PAWL_PIPE_READING(pipe_, buffer)                                                           \
    PAWL_CHANNEL_PARTS_OF(pawl_pipe, pipe_), PAWL_PIPE_READ, PAWL_WRITABLE(buffer)
#define PAWL_PIPE_WRITING(pipe_, data)                                                             \
    PAWL_CHANNEL_PARTS_OF(pawl_pipe, pipe_), PAWL_PIPE_WRITE, (data)

pawl_status pawl_pipe_start(pawl_waiter *waiter, pawl_pipe *pipe, const pawl_channel_layout *layout,
                            pawl_pipe_direction direction, const void *memory, size_t size);
PAWL_MUST_USE size_t pawl_pipe_move(pawl_pipe *pipe, const pawl_channel_layout *layout,
                                    pawl_pipe_direction direction, const void *memory, size_t size);

PAWL_END_DECLS
