/* A task writes pieces of 16 bytes to a pipe of 64, and another reads them. An operation is a
   piece. */
#include <pawl/pawl.h>

static PAWL_PIPE(64) stream;
static uint32_t in_order;

PAWL_TASK(writer, { uint32_t piece[4]; })
{
    for (; self->piece[3] < OPERATIONS; self->piece[3]++) {
        PAWL_AWAIT(pawl_pipe_write(&stream, self->piece, sizeof self->piece));
    }
}
PAWL_END

PAWL_TASK(reader, { uint32_t count, piece[4]; })
{
    for (; self->count < OPERATIONS; self->count++) {
        PAWL_AWAIT(pawl_pipe_read(&stream, self->piece, sizeof self->piece));
        in_order += self->piece[3] == self->count;
    }
}
PAWL_END

int main(void)
{
    pawl_spawn(writer, 1);
    pawl_spawn(reader, 1);
    pawl_run();
    return in_order != OPERATIONS;
}
