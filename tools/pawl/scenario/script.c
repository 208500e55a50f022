#include "script.h"

const script_entry *script_next(const GArray *script, script_cursor *cursor)
{
    while (cursor->index < script->len) {
        const script_entry *entry = &g_array_index(script, script_entry, cursor->index++);
        if (entry->type == SCRIPT_STEP) {
            return entry;
        }
        if (entry->type == SCRIPT_REPEAT) {
            cursor->repeats[cursor->depth].index = cursor->index - 1;
            cursor->repeats[cursor->depth++].round = 1;
            continue;
        }
        const size_t start = cursor->repeats[cursor->depth - 1].index;
        if (cursor->repeats[cursor->depth - 1].round++ <
            g_array_index(script, script_entry, start).times) {
            cursor->index = start + 1;
        } else {
            cursor->depth--;
        }
    }
    return NULL;
}

static size_t encode(const GArray *script, script_cursor *cursor, bool ends, uint8_t *reply)
{
    /* A step has one text at most. */
    enum { STEP_MAX = PAWL_MESSAGE_MAX - (PAWL_MESSAGE_TEXTS - 1) * PAWL_TEXT_MAX };
    size_t size = 0;
    while (size + STEP_MAX <= PAWL_REPLY_MAX) {
        const script_entry *entry = script_next(script, cursor);
        if (!entry) {
            const pawl_message end = {.kind = PAWL_STEP_END};
            return ends ? size + pawl_message_encode(&end, reply + size) : size;
        }
        pawl_message message = {.kind = entry->kind, .text = entry->text};
        message.step = entry->step;
        size += pawl_message_encode(&message, reply + size);
    }
    return size;
}

size_t script_encode(const GArray *script, script_cursor *cursor, uint8_t reply[PAWL_REPLY_MAX])
{
    return encode(script, cursor, true, reply);
}

size_t script_encode_open(const GArray *script, script_cursor *cursor,
                          uint8_t reply[PAWL_REPLY_MAX])
{
    return encode(script, cursor, false, reply);
}

GArray *script_until(uint64_t until_us)
{
    const script_entry delay = {
        .name = "until", .kind = PAWL_STEP_DELAY, .step = {.duration_us = until_us}};
    return g_array_append_val(g_array_new(false, false, sizeof delay), delay);
}
