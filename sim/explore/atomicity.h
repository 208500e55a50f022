/* Watches for two successive accesses to a byte by one context with a conflicting access by a
   preempting context between them. What it remembers is part of the state, so that no merging of
   states loses a triple. */
#pragma once

#include "access.h"

typedef void pawl_triple_listener(const pawl_job_access triple[3]);

void pawl_atomicity_start(pawl_triple_listener *listener);
void pawl_atomicity_access(pawl_access piece, bool is_write);

/* The running handler returns, or the running thread ends. */
void pawl_atomicity_leave(void);

/* It does not change when the code moves as a whole. */
uint64_t pawl_atomicity_name(const pawl_job_access triple[3]);
