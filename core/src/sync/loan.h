/* Lending a priority to the holder of a lock. Call these masked. */
#pragma once

#include "../sched/supervisor.h"

/* The priority that a lock's waiters lend to its holder, or 0. Branches of the holder's own task
   lend nothing, or what they inherit through the lock would keep itself up. */
static inline unsigned pawl_priority_lent(const pawl_queue *waiters, pawl_task *holder)
{
    pawl_waiter *lender = waiters->first;
    while (lender && lender->is_branch &&
           pawl_task_root((pawl_task *)lender) == pawl_task_root(holder)) {
        lender = lender->next;
    }
    return lender ? lender->priority : 0;
}

/* Within an executor a priority is enough. Across them, the supervisor must know. `borrower` is the
   lock's record of its loan: the holder's level plus one, or 0. `holder` may be null. */
void pawl_loan_review(uint8_t *borrower, pawl_task *holder, unsigned priority);

/* Locks call it through this, which is null until an interrupt executor starts. */
extern void (*pawl_loan_reviewer)(uint8_t *borrower, pawl_task *holder, unsigned priority);
