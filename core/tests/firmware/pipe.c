/* Whole transfers through a pipe, its extremes, and what may happen between two of its wakes. */
#include "support.h"

static PAWL_PIPE(4) narrow;
static PAWL_PIPE(UINT16_MAX) wide;
static PAWL_SIGNAL(bool) bell;

PAWL_INTERRUPT_EXECUTOR(urgent);

PAWL_TASK(transfers, {
    PAWL_BRANCHES(2) both;
    pawl_pipe_transfer_frame writing, reading;
    char text[16];
})
{
    PAWL_AWAIT(pawl_pipe_read(&narrow, self->text, 0));
    PAWL_ASSERT(pawl_outcome() == 0);

    PAWL_AWAIT(pawl_all(&self->both, pawl_pipe_read_all(&narrow, &self->reading, self->text, 13),
                        pawl_pipe_write_all(&narrow, &self->writing, "hello, world", 13)));
    PAWL_ASSERT(strcmp(self->text, "hello, world") == 0);

    PAWL_AWAIT(pawl_within(&self->both, pawl_ms(1),
                           pawl_pipe_write_all(&narrow, &self->writing, "abcdef", 6)));
    PAWL_ASSERT(pawl_timed_out(&self->both) && pawl_pipe_transferred(&self->writing) == 4);
    PAWL_AWAIT(pawl_within(&self->both, pawl_ms(1),
                           pawl_pipe_read_all(&narrow, &self->reading, self->text, 6)));
    PAWL_ASSERT(pawl_timed_out(&self->both) && pawl_pipe_transferred(&self->reading) == 4);
    PAWL_ASSERT(strcmp(self->text, "abcdo, world") == 0);
}
PAWL_END

/* ring-counter-wrap: the indices pass 16 bits on their way round, and so does the size. */
PAWL_TASK(extremes, { PAWL_BRANCHES(2) both; })
{
    static uint8_t bytes[UINT16_MAX + 1];
    PAWL_AWAIT(pawl_all(&self->both, pawl_pipe_read(&wide, bytes, sizeof bytes),
                        pawl_pipe_write(&wide, bytes, UINT16_MAX - 1)));
    PAWL_ASSERT(pawl_outcome_of(&self->both, 0) == UINT16_MAX - 1);
    PAWL_ASSERT(pawl_pipe_try_write(&wide, "abc", 3) + pawl_pipe_try_write(&wide, "de", 3) == 6);
    PAWL_ASSERT(pawl_pipe_try_read(&wide, bytes, sizeof bytes) == 6);
    PAWL_ASSERT(strcmp((char *)bytes, "abcde") == 0);
}
PAWL_END

PAWL_TASK_POOL(reader, 3, {
    char name, byte;
    unsigned times;
})
{
    while (self->times--) {
        PAWL_AWAIT(pawl_pipe_read(&narrow, &self->byte, 1));
        note(self->name);
        note(self->byte);
        pawl_signal_set(&bell, true);
        PAWL_ASSERT(pawl_pipe_try_read(&narrow, &self->byte, 1) == 0);
    }
}
PAWL_END

PAWL_TASK(bystander, {})
{
    PAWL_AWAIT(pawl_signal_wait(&bell, NULL));
    note('.');
}
PAWL_END

/* Each reader runs as soon as it is woken, while bytes that are due to the others lie in the pipe.
   It may come back ahead of less urgent ones only; and its bell is too late to win the select. */
PAWL_TASK(writer, { PAWL_BRANCHES(2) race; })
{
    pawl_spawn_on(urgent, reader, 2, .name = 'A', .times = 1);
    pawl_spawn_on(urgent, reader, 2, .name = 'B', .times = 2);
    pawl_spawn_on(urgent, reader, 1, .name = 'C', .times = 1);
    PAWL_AWAIT(pawl_select(&self->race, pawl_signal_wait(&bell, NULL),
                           pawl_pipe_write(&narrow, "1234", 4)));
    PAWL_ASSERT(noted("A1B2B3C4") && pawl_winner(&self->race) == 1 && pawl_outcome() == 4);
    PAWL_ASSERT(pawl_signal_try_take(&bell, NULL));

    pawl_spawn_on(urgent, reader, 1, .name = 'A', .times = 2);
    pawl_spawn_on(urgent, reader, 1, .name = 'B', .times = 1);
    PAWL_ASSERT(pawl_pipe_try_write(&narrow, "123", 3) == 3 && noted("A1B2A3"));

    /* The most urgent reader does not wait for the writer that it has preempted. */
    PAWL_ASSERT(pawl_signal_try_take(&bell, NULL));
    pawl_spawn_on(urgent, bystander, 0);
    pawl_spawn_on(urgent, reader, 2, .name = 'A', .times = 2);
    pawl_spawn_on(urgent, reader, 1, .name = 'B', .times = 1);
    PAWL_ASSERT(pawl_pipe_try_write(&narrow, "123", 3) == 3 && noted("A1A2B3."));
}
PAWL_END

int main(void)
{
    pawl_executor_start(urgent, 0, 1);
    pawl_spawn(transfers, 1);
    pawl_spawn(extremes, 1);
    pawl_run();
    pawl_spawn(writer, 1);
    pawl_run();
}
