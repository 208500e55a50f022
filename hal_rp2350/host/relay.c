#include "relay.h"

#include <stdio.h>
#include <unistd.h>

/* Where `pawl` puts the link of an emulator. */
enum { FROM_CLIENT = 3, TO_CLIENT = 4 };

static const pawl_message hello = {.kind = PAWL_MESSAGE_HELLO, .version = PAWL_PROTOCOL_VERSION};

typedef struct {
    const GByteArray *flash;
    GByteArray *to_board;
    pawl_frame_reader reader;
    uint8_t frames_sent;
    bool is_accepted, is_greeted;
    uint64_t time_us; /* The latest that the board has told. */
    const char *overruling_reason;
} relay_state;

static relay_state relay;

void relay_start(const GByteArray *flash, GByteArray *to_board)
{
    relay = (relay_state){.flash = flash, .to_board = to_board};
}

bool relay_is_accepted(void)
{
    return relay.is_accepted;
}

bool relay_is_playing(void)
{
    return relay.is_greeted;
}

void relay_overrule(const char *reason)
{
    relay.overruling_reason = reason;
}

/* Without its client, the program has no purpose left. */
static void transfer(int descriptor, uint8_t *bytes, size_t size)
{
    while (size) {
        const ssize_t moved = descriptor == TO_CLIENT ? write(descriptor, bytes, size)
                                                      : read(descriptor, bytes, size);
        if (moved <= 0) {
            fprintf(stderr, "%s: there is no link to `pawl run`\n", g_get_prgname());
            exit(EXIT_FAILURE);
        }
        bytes += moved;
        size -= (size_t)moved;
    }
}

static void tell(const pawl_message *message)
{
    uint8_t bytes[PAWL_MESSAGE_MAX];
    transfer(TO_CLIENT, bytes, pawl_message_encode(message, bytes));
}

static _Noreturn void conclude(pawl_message verdict)
{
    if (relay.overruling_reason) {
        verdict.verdict.outcome = PAWL_VERDICT_FAULT;
        verdict.verdict.seen = PAWL_FAULT_MISUSE;
        verdict.text = pawl_text_of(relay.overruling_reason);
    }
    tell(&verdict);
    exit(EXIT_SUCCESS);
}

static _Noreturn void conclude_for_board(pawl_verdict outcome, pawl_fault fault, const char *format,
                                         va_list arguments)
{
    char reason[PAWL_TEXT_MAX];
    g_vsnprintf(reason, sizeof reason, format, arguments);
    if (!relay.is_greeted) {
        tell(&hello);
    }
    conclude((pawl_message){.kind = PAWL_MESSAGE_VERDICT,
                            .verdict = {.time_us = relay.time_us,
                                        .outcome = outcome,
                                        .step_index = PAWL_STEP_UNKNOWN,
                                        .seen = fault},
                            .text = pawl_text_of(reason)});
}

void relay_refuse(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    conclude_for_board(PAWL_VERDICT_REFUSED, 0, format, arguments);
}

void relay_fail(pawl_fault fault, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    conclude_for_board(PAWL_VERDICT_FAULT, fault, format, arguments);
}

static void append(uint8_t byte, void *bytes)
{
    g_byte_array_append(bytes, &byte, 1);
}

void relay_send(pawl_frame_kind kind, GByteArray *to_board)
{
    pawl_frame_write(kind, 0, NULL, 0, append, to_board);
}

typedef struct __attribute__((packed)) {
    uint16_t size;
    uint8_t bytes[UINT16_MAX];
} client_reply;

static void pass_reply_on(void)
{
    static client_reply reply;
    transfer(FROM_CLIENT, (uint8_t *)&reply, sizeof reply.size);
    transfer(FROM_CLIENT, reply.bytes, reply.size);
    pawl_frame_write(PAWL_FRAME_DATA, relay.frames_sent++, &reply, sizeof reply.size + reply.size,
                     append, relay.to_board);
}

static void pass_message_on(const pawl_message *message)
{
    if (message->kind == PAWL_MESSAGE_VERDICT) {
        conclude(*message);
    }
    tell(message);
    relay.is_greeted = true;
    if (message->kind == PAWL_MESSAGE_WANT_STEPS || message->kind == PAWL_MESSAGE_PROGRESS) {
        relay.time_us = message->time_us;
    }
    if (message->kind >= PAWL_MESSAGE_HELLO && message->kind < PAWL_MESSAGE_SERIAL) {
        pass_reply_on();
    }
}

static void pass_messages_on(const uint8_t *bytes, size_t size)
{
    while (size) {
        pawl_message message;
        const ptrdiff_t taken = pawl_message_decode(&message, bytes, size);
        if (taken <= 0) {
            relay_refuse("the board sent a malformed message");
        }
        pass_message_on(&message);
        bytes += taken;
        size -= (size_t)taken;
    }
}

/* Or a board whose flashing failed could pass with the image before. */
static void check_build_id(const uint8_t *id, size_t size)
{
    enum { LEAST_ID_SIZE = 8 };
    if (size < LEAST_ID_SIZE || !memmem(relay.flash->data, relay.flash->len, id, size)) {
        relay_refuse("the board that answers runs another image than the one just flashed");
    }
}

void relay_hear(const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        const pawl_frame_kind kind = pawl_frame_read(&relay.reader, bytes[i]);
        if (kind == PAWL_FRAME_ACCEPT && !relay.is_accepted) {
            check_build_id(relay.reader.payload, relay.reader.size);
            relay.is_accepted = true;
        } else if (kind == PAWL_FRAME_DATA && relay.is_accepted) {
            pass_messages_on(relay.reader.payload, relay.reader.size);
        } else if (kind != PAWL_FRAME_INCOMPLETE && relay.is_accepted) {
            /* Before that, a line may well rattle as the board starts. */
            relay_refuse("noise on the line: a damaged frame has come from the board");
        }
    }
}
