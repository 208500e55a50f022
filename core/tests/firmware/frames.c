/* What the checks on frames and compound literals must let through. */
#include "support.h"

typedef struct {
    int x, y;
} point;

static PAWL_THREAD(2048) thread;
static PAWL_CHANNEL(char, 1) letters;
static PAWL_PIPE(1) stream;
static pawl_handle handle;

PAWL_ASYNC(spell, {
    const char *letters;
    point corner;
    uintptr_t number;
})
{
    for (; *self->letters; self->letters++) {
        PAWL_AWAIT(pawl_sleep(pawl_ms(4)));
        note(*self->letters);
    }
}
PAWL_END

static spell_frame shared;
static PAWL_BRANCHES(2) shared_limit;

PAWL_TASK(speller, {
    const char *letters;
    uint64_t limit_ms;
    point corner;
})
{
    PAWL_AWAIT(
        pawl_within(&shared_limit, pawl_ms(self->limit_ms),
                    pawl_call(spell, &shared, .letters = self->letters, .corner = (point){1, 2})));
}
PAWL_END

PAWL_TASK(aborter, {})
{
    PAWL_AWAIT(pawl_sleep(pawl_ms(6)));
    pawl_abort(&handle);
}
PAWL_END

PAWL_TASK(innocent, { char letter; })
{
    PAWL_AWAIT(
        pawl_call(spell, &shared, .letters = "g", .number = (uintptr_t)__builtin_dwarf_cfa() - 8));
    PAWL_AWAIT(pawl_channel_send_from(&letters, &(char){'h'}));
    PAWL_AWAIT(pawl_channel_receive(&letters, &self->letter));
    note(self->letter);
}
PAWL_END

PAWL_TASK(reader, { char letter; })
{
    do {
        PAWL_AWAIT(pawl_pipe_read(&stream, &self->letter, 1));
        note(self->letter);
    } while (self->letter != 'm');
}
PAWL_END

/* A literal lasts for as long as the thread blocks. */
static void block_with_literals(void *unused PAWL_UNUSED)
{
    PAWL_BRANCHES(2) limit;
    spell_frame frame;
    pawl_pipe_transfer_frame transfer;
    memset(&frame, 0xA5, sizeof frame);
    PAWL_BLOCK(pawl_call(spell, &frame, .letters = (char[]){'i', 0}));
    PAWL_BLOCK(
        pawl_within(&limit, pawl_ms(50), pawl_call(spell, &frame, .letters = (char[]){'j', 0})));
    PAWL_BLOCK(pawl_pipe_write_all(&stream, &transfer, ((char[]){'k', 'l', 'm'}), 3));
}

int main(void)
{
    /* A frame is free once its call has finished, timed out or been aborted. */
    pawl_spawn(speller, 1, .letters = "ab", .limit_ms = 50);
    pawl_run();
    pawl_spawn(speller, 1, .letters = "c-", .limit_ms = 6);
    pawl_run();
    pawl_spawn_into(&handle, speller, 1, .letters = "d-", .limit_ms = 50);
    pawl_spawn(aborter, 1);
    pawl_run();

    char local[] = "ef";
    pawl_spawn(speller, 1, .letters = local, .limit_ms = 50, .corner = (point){1, 2});
    pawl_run();
    pawl_spawn(innocent, 1);
    pawl_run();
    pawl_spawn(reader, 1);
    pawl_thread_start(&thread, block_with_literals, NULL, 2);
    pawl_run();
    PAWL_ASSERT(noted("abcdefghijklm"));
}
