/* Lending a priority to the holder of a lock. Call it masked. */
#pragma once

#include "supervisor.h"

/* Within an executor a priority is enough. Across them, the supervisor must know. `borrower` is the
   lock's record of its loan: the holder's level plus one, or 0. `holder` may be null. */
static inline void pawl_loan_review(uint8_t *borrower, pawl_task *holder, unsigned priority)
{
    const unsigned former = *borrower;
    *borrower = 0;
    if (holder) {
        pawl_executor *executor = pawl_task_root(holder)->waiter.executor;
        if (priority >> PAWL_PRIORITY_BITS > executor->level) {
            *borrower = executor->level + 1;
            pawl_loan_begin(executor, priority);
        }
    }
    if (former) {
        pawl_loan_end(former - 1);
    }
}
