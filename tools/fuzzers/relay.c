/* Whatever a board says, `pawl` hears whole messages up to one verdict, and its replies reach the
   board intact. No run passes unless a board with the right image said so. */
#include "fuzz.h"

#include "host/relay.h"

#include <setjmp.h>

enum { FROM_CLIENT = 3, TO_CLIENT = 4 };

static const char build_id[] = "build id";

static struct {
    GByteArray *heard;   /* By the client. */
    GByteArray *replied; /* Likewise. */
    size_t unsent;       /* Of the latest reply. */
    jmp_buf end;
} client;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker names these. */

_Noreturn void __wrap_exit(int status)
{
    void __real_exit(int);
    if (!client.heard) {
        __real_exit(status);
    }
    require(status == EXIT_SUCCESS);
    longjmp(client.end, 1);
}

ssize_t __wrap_write(int descriptor, const void *bytes, size_t size)
{
    ssize_t __real_write(int, const void *, size_t);
    if (!client.heard || descriptor != TO_CLIENT) {
        return __real_write(descriptor, bytes, size);
    }
    g_byte_array_append(client.heard, bytes, (unsigned)size);
    return (ssize_t)size;
}

/* Each reply is another, and comes a byte at a time. */
ssize_t __wrap_read(int descriptor, void *bytes, size_t size)
{
    ssize_t __real_read(int, void *, size_t);
    if (!client.heard || descriptor != FROM_CLIENT) {
        return __real_read(descriptor, bytes, size);
    }
    if (!client.unsent) {
        uint8_t reply[2 + PAWL_MESSAGE_MAX] = {0};
        const pawl_message step = {PAWL_STEP_DELAY, .step.duration_us = client.heard->len};
        reply[0] = (uint8_t)pawl_message_encode(&step, reply + 2);
        client.unsent = 2 + reply[0];
        g_byte_array_append(client.replied, reply, (unsigned)client.unsent);
    }
    *(uint8_t *)bytes = client.replied->data[client.replied->len - client.unsent--];
    return 1;
}

/* NOLINTEND(bugprone-reserved-identifier) */

/* Pieces of the input go on the line as they are, or in frames. Notes whether the board proved its
   image, and whether some data frame holds what may be a verdict. */
static GByteArray *make_line(fuzz_input input, bool *may_pass)
{
    enum { NOISE = PAWL_FRAME_INCOMPLETE, PROOF, CHOICES };
    GByteArray *line = g_byte_array_new();
    bool is_proven = false;
    for (uint8_t number = 0; input.size;) {
        const unsigned kind = fuzz_take_number(&input, 1) % CHOICES;
        const fuzz_input piece = fuzz_take(&input, fuzz_take_number(&input, 1));
        if (kind == NOISE) {
            g_byte_array_append(line, piece.bytes, (unsigned)piece.size);
        } else if (kind == PROOF) {
            pawl_frame_write(PAWL_FRAME_ACCEPT, 0, build_id, sizeof build_id, fuzz_append, line);
        } else {
            pawl_frame_write(kind, number, piece.bytes, piece.size, fuzz_append, line);
            number += kind == PAWL_FRAME_DATA;
        }
        is_proven |= line->len && memmem(line->data, line->len, build_id + 1, strlen(build_id + 1));
        *may_pass |= is_proven && memchr(piece.bytes, PAWL_MESSAGE_VERDICT, piece.size);
    }
    return line;
}

static bool ends_run(const GByteArray *line)
{
    if (setjmp(client.end)) {
        return true;
    }
    relay_hear(line->data, line->len);
    return false;
}

/* Returns the number of questions. */
static unsigned check_heard(const GByteArray *heard, bool has_ended, bool may_pass)
{
    unsigned questions = 0;
    pawl_message message = {0};
    for (size_t position = 0; position < heard->len;) {
        require(message.kind != PAWL_MESSAGE_VERDICT);
        const ptrdiff_t size =
            pawl_message_decode(&message, heard->data + position, heard->len - position);
        require(size > 0);
        position += (size_t)size;
        questions += message.kind >= PAWL_MESSAGE_HELLO && message.kind < PAWL_MESSAGE_SERIAL;
    }
    require(has_ended == (message.kind == PAWL_MESSAGE_VERDICT));
    require(!has_ended || message.verdict.outcome != PAWL_VERDICT_PASSED || may_pass);
    return questions;
}

/* Returns the number of replies. */
static unsigned check_sent(const GByteArray *to_board, const GByteArray *replied)
{
    g_autofree pawl_frame_reader *reader = g_new0(pawl_frame_reader, 1);
    g_autoptr(GByteArray) received = g_byte_array_new();
    unsigned replies = 0;
    for (unsigned i = 0; i < to_board->len; i++) {
        const pawl_frame_kind kind = pawl_frame_read(reader, to_board->data[i]);
        require(kind == PAWL_FRAME_INCOMPLETE || kind == PAWL_FRAME_DATA);
        if (kind == PAWL_FRAME_DATA) {
            g_byte_array_append(received, reader->payload, (unsigned)reader->size);
            replies++;
        }
    }
    require(fuzz_is_same(received->data, received->len, replied->data, replied->len));
    return replies;
}

void fuzz_one(fuzz_input input)
{
    bool may_pass = false;
    g_autoptr(GByteArray) line = make_line(input, &may_pass);
    g_autoptr(GByteArray) heard = client.heard = g_byte_array_new();
    g_autoptr(GByteArray) replied = client.replied = g_byte_array_new();
    g_autoptr(GByteArray) to_board = g_byte_array_new();
    const GByteArray flash = {(uint8_t *)build_id, sizeof build_id};
    relay_start(&flash, to_board);
    const bool has_ended = ends_run(line);
    client.heard = NULL;

    /* The relay says HELLO for a board that never did, and wants no reply to that. */
    const unsigned questions = check_heard(heard, has_ended, may_pass);
    require(check_sent(to_board, replied) == (relay_is_playing() ? questions : 0));
}
