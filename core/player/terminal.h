/* The scenario's end of a serial line: the console's, or a part's. */
#pragma once

#include <pawl/harness/protocol.h>

typedef struct {
    /* What the firmware has written. A wait searches all of it since the last match. */
    struct {
        uint64_t written;   /* Offsets count from the first byte. */
        uint64_t unmatched; /* Where the last match ended. */
        uint64_t searched;  /* No match for the present step starts before this. */
        uint64_t window_start;
        size_t window_size;
        uint8_t window[PAWL_REPLY_MAX];
    } output;
    /* What is on its way to the firmware. */
    struct {
        size_t oldest;
        size_t count;
        uint8_t ring[4 * PAWL_TEXT_MAX];
    } input;
} pawl_terminal;

extern pawl_terminal pawl_console;

/* For the console, whose output the client keeps: what does not fit is left to be recalled. */
void pawl_terminal_hear(pawl_terminal *terminal, const char *bytes, size_t size);

/* For a part. Its oldest output makes way. */
void pawl_terminal_overhear(pawl_terminal *terminal, uint8_t byte);

/* Each consumes the output up to the end of the first match, if there is one. The second keeps
   whether it is within a line that is too long to match in `is_overlong`, which starts as 0. */
bool pawl_terminal_find(pawl_terminal *terminal, pawl_text text);
bool pawl_terminal_find_line(pawl_terminal *terminal, pawl_text pattern, uint64_t *is_overlong);

/* Consumes all output so far. */
void pawl_terminal_pass_over(pawl_terminal *terminal);

/* Takes all of the text, or none if there is no room. */
bool pawl_terminal_type(pawl_terminal *terminal, pawl_text text);

/* There must be input. */
uint8_t pawl_terminal_take(pawl_terminal *terminal);

/* Drops up to `size` bytes of input: those just before the `later` newest. */
void pawl_terminal_lose(pawl_terminal *terminal, size_t size, size_t later);
