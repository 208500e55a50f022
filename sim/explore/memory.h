/* The firmware's memory, apart from its stack: its digest, and going back to an earlier content.

   Changes are found by comparing with a copy, and not through the hooks, so a store that no hook
   announces cannot leak from one schedule into the next. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { PAWL_MEMORY_BLOCK = 64 };

typedef struct {
    size_t log_length;
    uint64_t digest;
    uint64_t epoch, outer_epoch;
} pawl_memory_mark;

/* Adds whole blocks to the state, as if they had always held what they hold now. `name` stands for
   their address in digests, and must be the same in every worker. */
void pawl_memory_add(void *start, size_t size, uint64_t name);

/* The same for the start of a page that holds nothing else, and may well never be written. */
void pawl_memory_add_page(void *start, size_t size);

/* Takes in what has changed. Returns a digest of all of the state. */
uint64_t pawl_memory_sync(void);

/* Marks nest. Each stands for the content at the last sync. */
pawl_memory_mark pawl_memory_open(void);

/* Goes back to the innermost mark. Nothing may have changed since the last sync. */
void pawl_memory_rewind(const pawl_memory_mark *mark);

/* Forgets the innermost mark, straight after going back to it. */
void pawl_memory_close(const pawl_memory_mark *mark);

/* Takes back what has changed since the last sync. */
void pawl_memory_discard(void);
