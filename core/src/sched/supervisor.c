#include "../sync/loan.h"

pawl_supervision pawl_supervising;

typedef struct {
    unsigned loans;
    uint8_t lent;  /* The most, since it last had no loan. */
    uint8_t claim; /* The priority of what the executor is in the middle of, or more. */
} level_loans;

/* What pawl_cpu.loans points to. */
static struct pawl_loans {
    unsigned count;
    level_loans levels[PAWL_IRQ_PRIORITY_MAX + 1];
} the_loans;

PAWL_ALWAYS_INLINE level_loans *loans_at(unsigned level)
{
    return &pawl_cpu.loans->levels[level];
}

static pawl_executor *next_executor(const pawl_executor *executor)
{
    pawl_secondary_executor *next = executor == &pawl_cpu.main_executor
                                        ? pawl_cpu.secondary_executors
                                        : ((const pawl_secondary_executor *)executor)->next;
    return next ? &next->executor : NULL;
}

/* The scheduler speaks for all that run in threads, the main executor among them. */
static pawl_executor *first_executor(void)
{
    return pawl_cpu.threads ? next_executor(&pawl_cpu.main_executor) : &pawl_cpu.main_executor;
}

#define FOR_EACH_EXECUTOR(each)                                                                    \
    for (pawl_executor *each = first_executor(); each; each = next_executor(each))

static bool wants_more_than(const pawl_executor *executor, unsigned priority)
{
    const level_loans *own = loans_at(executor->level);
    const pawl_waiter *first = executor->ready.first;
    /* If its alarm has rung, the holder may be what is due. */
    return own->loans && (own->claim > priority || (first && first->priority > priority) ||
                          (executor->gate == PAWL_GATE_ALARM && own->lent > priority));
}

static bool must_hold_back(const pawl_executor *executor, unsigned priority)
{
    FOR_EACH_EXECUTOR (other) {
        if (other->level < executor->level && wants_more_than(other, priority)) {
            return true;
        }
    }
    return false;
}

/* Has those that may be holding back think again. */
static void notify_above(unsigned level)
{
    FOR_EACH_EXECUTOR (other) {
        if (other->level > level && other->ready.first) {
            pawl_executor_notify(other);
        }
    }
}

pawl_task *pawl_supervised_next(pawl_executor *executor)
{
    pawl_waiter *next =
        pawl_supervising.choose ? pawl_supervising.choose(executor) : executor->ready.first;
    /* It may have been aborted, or moved, while the choice was made. */
    const bool is_ready =
        next && next->executor == executor && pawl_queue_remove(&executor->ready, next);
    return is_ready ? (pawl_task *)next : NULL;
}

void pawl_supervised_poll(pawl_task *task)
{
    if (pawl_supervising.poll) {
        pawl_supervising.poll(task);
    } else {
        pawl_task_poll(task->waiter.executor, task);
    }
}

bool pawl_supervisor_attend(pawl_executor *executor)
{
    level_loans *own = loans_at(executor->level);
    while (executor->gate == PAWL_GATE_ALARM) {
        own->claim = own->lent;
        pawl_alarm_attend(executor);
    }
    const bool is_wanted =
        pawl_cpu.loans->count || pawl_supervising.choose || pawl_supervising.poll;
    executor->gate = is_wanted ? PAWL_GATE_SUPERVISED : PAWL_GATE_OPEN;

    const pawl_waiter *first = executor->ready.first;
    const bool may_run =
        first && !(pawl_cpu.loans->count && must_hold_back(executor, first->priority));
    own->claim = may_run ? first->priority : 0;
    if (own->loans) {
        notify_above(executor->level);
    }
    return may_run;
}

static bool supervise(pawl_executor *executor)
{
    if (pawl_cpu.threads && executor == &pawl_cpu.main_executor) {
        return pawl_cpu.threads->serve(executor);
    }
    if (!pawl_supervisor_attend(executor)) {
        return false;
    }
    pawl_task *task = executor->gate == PAWL_GATE_OPEN ? NULL : pawl_supervised_next(executor);
    if (task) {
        pawl_supervised_poll(task);
    }
    return true;
}

void pawl_supervise(void)
{
    pawl_supervisor = supervise;
    pawl_cpu.loans = &the_loans;
    FOR_EACH_EXECUTOR (each) {
        if (each->gate == PAWL_GATE_OPEN) {
            each->gate = PAWL_GATE_SUPERVISED;
        }
    }
}

/* A task of this executor holds what a task of a higher one, at this priority, waits for. The
   holder cannot move up, as its executor may be in the middle of it, and its fellow tasks count on
   not being preempted by it. So the executors above hold back their less urgent tasks while it can
   run. */
static void begin_loan(pawl_executor *borrower, unsigned priority)
{
    pawl_supervise();
    level_loans *own = loans_at(borrower->level);
    pawl_cpu.loans->count++;
    if (own->loans++ == 0 || priority > own->lent) {
        own->lent = (uint8_t)priority;
    }
    /* It may be in the middle of the holder. It corrects this before its next poll. */
    own->claim = own->lent;
    pawl_executor_notify(borrower);
}

static void end_loan(unsigned borrowers_level)
{
    pawl_cpu.loans->count--;
    loans_at(borrowers_level)->loans--;
    notify_above(borrowers_level);
}

void pawl_loan_review(uint8_t *borrower, pawl_task *holder, unsigned priority)
{
    const unsigned former = *borrower;
    *borrower = 0;
    if (holder) {
        pawl_executor *executor = pawl_task_root(holder)->waiter.executor;
        if (priority >> PAWL_PRIORITY_BITS > executor->level) {
            *borrower = executor->level + 1;
            begin_loan(executor, priority);
        }
    }
    if (former) {
        end_loan(former - 1);
    }
}
