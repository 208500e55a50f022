/* Notices code that polls a peripheral's register which nothing models. That explains many a
   failure: the loop never ends, or a driver gives up. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

void polling_start(void);

/* Each access to plain memory for peripherals. */
void polling_note_access(uint32_t address, bool is_write);

/* The message for a loop that does not end, and after it the register that the loop reads, if it
   reads one. It lasts until the next call. */
const char *polling_explain_loop(const char *message);

/* Before each handler of a search, and behind it. They tell the job of a line whose handler only
   ever reads 0 from such a register. */
void polling_note_entry(unsigned vector);
void polling_note_return(unsigned vector);

/* At the close of a schedule: whether thread mode polls one, and heeds nothing else, for so many
   more waits. A tick would make that look like firmware that runs on. */
bool polling_is_stuck(uint64_t waits);
