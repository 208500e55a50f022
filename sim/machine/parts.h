#pragma once

#include <pawl/harness/parts.h>

/* Once all of them are fitted, and before any snapshot. */
void parts_add_state(void);

/* The faults that a transfer which has just begun could meet, and giving it one of them. */
unsigned parts_count_faults(void);
void parts_inject_fault(unsigned index);

/* How many edges that parts make by themselves could come now; and makes one, from 1, come. */
unsigned parts_count_edges(void);
void parts_hasten_edge(unsigned edge);
bool parts_edge_is_possible(unsigned edge);
void parts_note_wake(void); /* A sleep has just ended. */
