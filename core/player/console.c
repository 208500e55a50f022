/* The serial console, as the scenario sees it.

   A wait searches all output since the last match, which may be more than a device can hold. The
   client has all of it, so the player keeps only a window, and recalls what lies outside. */
#include "player.h"
#include <pawl/harness/player_link.h>

static struct {
    uint64_t written;   /* Offsets count from the first byte of output. */
    uint64_t unmatched; /* Where the last match ended. */
    uint64_t searched;  /* No match for the present pattern starts before this. */
    uint64_t window_start;
    size_t window_size;
    uint8_t window[PAWL_REPLY_MAX];
} output;

static struct {
    size_t oldest;
    size_t count;
    uint8_t ring[4 * PAWL_TEXT_MAX];
} input;

void pawl_console_list_state(pawl_state_lister *add)
{
    add(&output, sizeof output);
    add(&input, sizeof input);
}

/* What does not fit is left to be recalled. */
static void keep_in_window(const char *bytes, size_t size)
{
    if (output.window_start + output.window_size != output.written) {
        return;
    }
    if (sizeof output.window - output.window_size < size) {
        const size_t spent = (size_t)(output.searched - output.window_start);
        output.window_start += spent;
        output.window_size -= spent;
        __builtin_memmove(output.window, output.window + spent, output.window_size);
    }
    if (sizeof output.window - output.window_size >= size) {
        __builtin_memcpy(output.window + output.window_size, bytes, size);
        output.window_size += size;
    }
}

void pawl_console_write(const char *bytes, size_t size)
{
    while (size) {
        const size_t part = size < PAWL_TEXT_MAX ? size : PAWL_TEXT_MAX;
        pawl_link_tell(&(pawl_message){.kind = PAWL_MESSAGE_SERIAL, .text = {bytes, part}});
        keep_in_window(bytes, part);
        output.written += part;
        pawl_trace_record(PAWL_EVENT_SERIAL_OUT, output.written - part, (uint32_t)part);
        bytes += part;
        size -= part;
    }
}

bool pawl_console_find(pawl_text pattern)
{
    for (; output.searched + pattern.length <= output.written; output.searched++) {
        if (output.searched + pattern.length > output.window_start + output.window_size) {
            output.window_start = output.searched;
            output.window_size = pawl_link_ask(
                &(pawl_message){.kind = PAWL_MESSAGE_RECALL, .offset = output.searched},
                output.window);
            if (output.window_size < pattern.length) {
                pawl_player_refuse("the client has lost serial output");
            }
        }
        const uint8_t *candidate = output.window + (output.searched - output.window_start);
        if (!__builtin_memcmp(candidate, pattern.bytes, pattern.length)) {
            output.searched += pattern.length;
            output.unmatched = output.searched;
            return true;
        }
    }
    return false;
}

uint64_t pawl_console_unmatched(void)
{
    return output.unmatched;
}

bool pawl_console_feed(pawl_text text)
{
    if (sizeof input.ring - input.count < text.length) {
        return false;
    }
    for (size_t i = 0; i < text.length; i++) {
        input.ring[(input.oldest + input.count++) % sizeof input.ring] = (uint8_t)text.bytes[i];
    }
    pawl_trace_record(PAWL_EVENT_SERIAL_IN, 0, (uint32_t)text.length);
    pawl_harness_serial_arrived();
    return true;
}

size_t pawl_console_input_size(void)
{
    return input.count;
}

bool pawl_console_peek(uint8_t *byte)
{
    *byte = input.ring[input.oldest];
    return input.count > 0;
}

bool pawl_console_read(uint8_t *byte)
{
    if (!input.count) {
        return false;
    }
    *byte = input.ring[input.oldest];
    input.oldest = (input.oldest + 1) % sizeof input.ring;
    input.count--;
    return true;
}
