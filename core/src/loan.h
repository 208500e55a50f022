/* Lending a priority to the holder of a lock. Call these masked. */
#pragma once

#include "supervisor.h"

/* The priority that a lock's waiters lend to its holder, or 0. Branches of the holder's own task
   lend nothing, or what they inherit through the lock would keep itself up. */
static inline unsigned pawl_priority_lent(const pawl_queue *waiters, pawl_task *holder)
{
    pawl_waiter *lender = waiters->first;
    while (lender && pawl_is_branch(lender) &&
           pawl_task_root((pawl_task *)lender) == pawl_task_root(holder)) {
        lender = lender->next;
    }
    return lender ? lender->priority : 0;
}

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
