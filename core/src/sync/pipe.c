#include "handoff.h"

#include <pawl/pipe.h>

/* A waiter's `amount` is the most that it would move, and then what it has moved. */

static size_t least(size_t first, size_t second)
{
    return first < second ? first : second;
}

static size_t movable(const pawl_pipe *pipe, const pawl_channel_layout *layout,
                      pawl_pipe_direction direction)
{
    return direction == PAWL_PIPE_READ ? pipe->count : (size_t)layout->capacity - pipe->count;
}

PAWL_INLINE void copy(pawl_pipe_direction direction, void *ring, const void *memory, size_t size)
{
    if (size) {
        pawl_copy_bytes(direction == PAWL_PIPE_READ ? (void *)memory : ring,
                        direction == PAWL_PIPE_READ ? ring : memory, size);
    }
}

static uint16_t move(pawl_pipe *pipe, const pawl_channel_layout *layout,
                     pawl_pipe_direction direction, const void *memory, size_t most)
{
    const uint16_t size = (uint16_t)least(most, movable(pipe, layout, direction));
    unsigned start = pipe->oldest;
    if (direction == PAWL_PIPE_READ) {
        pipe->oldest = (uint16_t)pawl_ring_index(layout, start + size);
        pipe->count -= size;
    } else {
        start = pawl_ring_index(layout, start + pipe->count);
        pipe->count += size;
    }
    const size_t before_wrap = least(size, layout->capacity - start);
    copy(direction, pawl_slot_at(pipe, layout, start), memory, before_wrap);
    copy(direction, pawl_slot_at(pipe, layout, 0), (const char *)memory + before_wrap,
         size - before_wrap);
    return size;
}

static bool serve_first(pawl_pipe *pipe, const pawl_channel_layout *layout,
                        pawl_pipe_direction direction)
{
    if (!pipe->waiters[direction].first || !movable(pipe, layout, direction)) {
        return false;
    }
    pawl_waiter *waiter = pawl_queue_pop(&pipe->waiters[direction]);
    waiter->amount = move(pipe, layout, direction, waiter->source, waiter->amount);
    pawl_wake(waiter);
    return true;
}

/* Whoever parks in one of these gaps is served by the rest of the loop. */
static void serve_waiters(pawl_pipe *pipe, const pawl_channel_layout *layout, uint32_t state)
{
    while (serve_first(pipe, layout, PAWL_PIPE_READ) ||
           serve_first(pipe, layout, PAWL_PIPE_WRITE)) {
        pawl_critical_gap(state);
    }
}

size_t pawl_pipe_move(pawl_pipe *pipe, const pawl_channel_layout *layout,
                      pawl_pipe_direction direction, const void *memory, size_t size)
{
    size_t moved = 0;
    const uint32_t state = pawl_critical_enter();
    if (!pipe->waiters[direction].first) {
        moved = move(pipe, layout, direction, memory, size);
        serve_waiters(pipe, layout, state);
    }
    pawl_critical_exit(state);
    return moved;
}

pawl_status pawl_pipe_start(pawl_waiter *waiter, pawl_pipe *pipe, const pawl_channel_layout *layout,
                            pawl_pipe_direction direction, const void *memory, size_t size)
{
    pawl_require_lasting(memory);
    pawl_wait_begin(waiter);
    pawl_queue *queue = &pipe->waiters[direction];
    if (size && !(movable(pipe, layout, direction) && pawl_would_lead(queue, waiter))) {
        waiter->source = memory;
        waiter->amount = (uint16_t)least(size, layout->capacity);
        return pawl_park(queue, waiter);
    }
    waiter->amount = move(pipe, layout, direction, memory, size);
    pawl_wait_decide(waiter);
    serve_waiters(pipe, layout, 0);
    return PAWL_DONE;
}

PAWL_ASYNC_DEFINE(pawl_pipe_transfer)
{
    while (self->done < self->size) {
        PAWL_AWAIT(pawl_pipe_start(PAWL_WAITER, self->pipe, self->layout, self->direction,
                                   (const char *)self->memory + self->done,
                                   self->size - self->done));
        self->done += pawl_outcome();
    }
}
PAWL_END
