/* Finds two successive accesses to a byte by one context, with a conflicting one by a preempting
   context between them. What it remembers is part of the machine's state. Until it is started, all
   of these do nothing. */
#pragma once

#include "access.h"
#include "search/subject.h"

void atomicity_start(triple_listener *listener);
void atomicity_access(const access_record *made);

/* Before the running handler returns. */
void atomicity_leave_handler(void);

void atomicity_switch(uint32_t former, uint32_t next, bool is_preempted);

/* The firmware starts again. */
void atomicity_forget_all(void);
