#include "terminal.h"

#include <pawl/harness/pattern.h>
#include <pawl/harness/player_link.h>

static uint64_t window_end(const pawl_terminal *terminal)
{
    return terminal->output.window_start + terminal->output.window_size;
}

static void drop_searched(pawl_terminal *terminal)
{
    __auto_type output = &terminal->output;
    const size_t spent = (size_t)(output->searched - output->window_start);
    output->window_start += spent;
    output->window_size -= spent;
    __builtin_memmove(output->window, output->window + spent, output->window_size);
}

void pawl_terminal_hear(pawl_terminal *terminal, const char *bytes, size_t size)
{
    __auto_type output = &terminal->output;
    if (window_end(terminal) == output->written) {
        if (sizeof output->window - output->window_size < size) {
            drop_searched(terminal);
        }
        if (sizeof output->window - output->window_size >= size) {
            __builtin_memcpy(output->window + output->window_size, bytes, size);
            output->window_size += size;
        }
    }
    output->written += size;
}

void pawl_terminal_overhear(pawl_terminal *terminal, uint8_t byte)
{
    __auto_type output = &terminal->output;
    if (output->written - output->searched == sizeof output->window) {
        output->searched += PAWL_TEXT_MAX;
    }
    pawl_terminal_hear(terminal, (const char *)&byte, 1);
}

/* The output from `searched` on: at least so much, which must have been written. */
static const char *look_at(pawl_terminal *terminal, size_t size)
{
    __auto_type output = &terminal->output;
    if (output->searched + size > window_end(terminal)) {
        output->window_start = output->searched;
        output->window_size =
            pawl_link_ask(&(pawl_message){.kind = PAWL_MESSAGE_RECALL, .offset = output->searched},
                          output->window);
        if (output->window_size < size) {
            pawl_player_refuse("the client has lost serial output");
        }
    }
    return (const char *)output->window + (output->searched - output->window_start);
}

bool pawl_terminal_find(pawl_terminal *terminal, pawl_text text)
{
    __auto_type output = &terminal->output;
    for (; output->searched + text.length <= output->written; output->searched++) {
        if (!__builtin_memcmp(look_at(terminal, text.length), text.bytes, text.length)) {
            output->searched += text.length;
            output->unmatched = output->searched;
            return true;
        }
    }
    return false;
}

bool pawl_terminal_find_line(pawl_terminal *terminal, pawl_text pattern, uint64_t *is_overlong)
{
    enum { LONGEST = PAWL_TEXT_MAX + sizeof "\r\n" - 1 };
    __auto_type output = &terminal->output;
    for (;;) {
        const size_t size = (size_t)pawl_min_us(output->written - output->searched, LONGEST);
        const char *line = look_at(terminal, size);
        const char *end = __builtin_memchr(line, '\n', size);
        if (!end && size < LONGEST) {
            return false;
        }
        output->searched += end ? (size_t)(end - line) + 1 : size;
        const bool is_whole = end && !*is_overlong;
        *is_overlong = !end;
        if (is_whole &&
            pawl_pattern_matches(pattern, (pawl_text){line, (size_t)(end - line) -
                                                                (end > line && end[-1] == '\r')})) {
            output->unmatched = output->searched;
            return true;
        }
    }
}

void pawl_terminal_pass_over(pawl_terminal *terminal)
{
    __auto_type output = &terminal->output;
    output->searched = output->unmatched = output->window_start = output->written;
    output->window_size = 0;
}

bool pawl_terminal_type(pawl_terminal *terminal, pawl_text text)
{
    __auto_type input = &terminal->input;
    if (sizeof input->ring - input->count < text.length) {
        return false;
    }
    for (size_t i = 0; i < text.length; i++) {
        input->ring[(input->oldest + input->count++) % sizeof input->ring] = (uint8_t)text.bytes[i];
    }
    return true;
}

uint8_t pawl_terminal_take(pawl_terminal *terminal)
{
    __auto_type input = &terminal->input;
    const uint8_t byte = input->ring[input->oldest];
    input->oldest = (input->oldest + 1) % sizeof input->ring;
    input->count--;
    return byte;
}

void pawl_terminal_lose(pawl_terminal *terminal, size_t size, size_t later)
{
    __auto_type input = &terminal->input;
    const size_t lost = (size_t)pawl_min_us(size, input->count - later);
    const size_t end = input->oldest + input->count;
    for (size_t from = end - later; lost && from < end; from++) {
        input->ring[(from - lost) % sizeof input->ring] = input->ring[from % sizeof input->ring];
    }
    input->count -= lost;
}
