/* Code from which there is no way on. It shows a failure even in an image that has no names. */
#pragma once

#include "machine/memory.h"

/* Whether the code there comes round in a circle without a look at anything. It may sleep. */
bool dead_ends_have(uint32_t address);

/* Whether what enters that piece of code at its start loops there for ever. It may make calls. */
bool dead_ends_trap(memory_range piece);

/* Before that exception is entered. */
void dead_ends_check_handler(unsigned vector);

/* The firmware waits. It fails if that is where nothing can ever make it go on. */
void dead_ends_check_wait(void);

/* Whether the code there is in a loop that neither sleeps nor looks at anything. */
bool dead_ends_is_empty_loop(uint32_t address);

/* Whether that exception's vector leads to anything but a default handler. */
bool dead_ends_has_handler(unsigned vector);
