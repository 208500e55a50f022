/* A scenario's steps as the player takes them, with repeats kept folded. */
#pragma once

#include <pawl/harness/protocol.h>

#include <glib.h>

enum { SCRIPT_DEPTH_MAX = 16 };

typedef enum { SCRIPT_STEP, SCRIPT_REPEAT, SCRIPT_REPEAT_END } script_entry_type;

typedef struct {
    script_entry_type type;
    unsigned line;
    const char *name; /* The step as the user wrote it, which may have become several. */
    pawl_message_kind kind;
    pawl_step step;
    pawl_text text;
    uint64_t times; /* Of a repeat. */
} script_entry;

/* A place in an array of entries. Zero is the start; a copy resumes from where it was made. */
typedef struct {
    size_t index;
    unsigned depth;
    struct {
        size_t index;
        uint64_t round;              /* From 1. */
    } repeats[SCRIPT_DEPTH_MAX + 1]; /* A blink is a repeat too. */
} script_cursor;

/* A script that only lets so much time pass. */
GArray *script_until(uint64_t until_us);

/* The next step, or NULL at the end. The cursor's repeats are then those around that step. */
const script_entry *script_next(const GArray *script, script_cursor *cursor);

/* Fills a reply with as many steps as fit, the last of all being END. Returns its size. */
size_t script_encode(const GArray *script, script_cursor *cursor, uint8_t reply[PAWL_REPLY_MAX]);

/* The same without END, for a script that may grow. Returns 0 if there is no step left. */
size_t script_encode_open(const GArray *script, script_cursor *cursor,
                          uint8_t reply[PAWL_REPLY_MAX]);
