/* Within the scheduler. Call these masked. */
#pragma once

#include "supervisor.h"

#include <pawl/thread.h>

extern pawl_thread pawl_main_thread;

#define PAWL_TURNS (&pawl_the_scheduler.turns.executor)

/* Makes a thread of the caller, which is main. */
void pawl_scheduler_start(void);

/* Has the thread run that executor. */
void pawl_thread_adopt(pawl_thread *thread, pawl_executor *executor);

/* Gives the thread the turn that its work calls for, or none. */
void pawl_thread_review(pawl_thread *thread);

/* For the running thread, between two tasks of its executor: runs the next, once that is the most
   urgent thing to do. Returns false if it is in pawl_run, and nothing is left alive. */
bool pawl_thread_run_next(pawl_thread *thread);

/* The continuation of a thread's own task. */
pawl_poll pawl_thread_resume;
