/* The console: the one part that every scenario has. Its output may be more than a device can hold,
   so the client keeps all of it. */
#include "player.h"

pawl_terminal pawl_console;

void pawl_console_write(const char *bytes, size_t size)
{
    while (size) {
        const size_t piece = size < PAWL_TEXT_MAX ? size : PAWL_TEXT_MAX;
        pawl_link_tell(&(pawl_message){.kind = PAWL_MESSAGE_SERIAL, .text = {bytes, piece}});
        pawl_terminal_hear(&pawl_console, bytes, piece);
        pawl_trace_record(PAWL_EVENT_SERIAL_OUT, pawl_console.output.written - piece,
                          (uint32_t)piece);
        bytes += piece;
        size -= piece;
    }
}

bool pawl_console_feed(pawl_text text)
{
    if (!pawl_terminal_type(&pawl_console, text)) {
        return false;
    }
    pawl_trace_record(PAWL_EVENT_SERIAL_IN, 0, (uint32_t)text.length);
    pawl_harness_serial_arrived();
    return true;
}

size_t pawl_console_input_size(void)
{
    return pawl_console.input.count;
}

bool pawl_console_peek(uint8_t *byte)
{
    *byte = pawl_console.input.ring[pawl_console.input.oldest];
    return pawl_console.input.count > 0;
}

bool pawl_console_read(uint8_t *byte)
{
    if (!pawl_console.input.count) {
        return false;
    }
    *byte = pawl_terminal_take(&pawl_console);
    return true;
}
