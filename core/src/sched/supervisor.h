/* Scheduling that goes beyond "run the first ready task". While any of it is wanted, the executors'
   gates stay shut and each poll goes through the supervisor. Call these masked. */
#pragma once

#include "ready.h"

typedef struct {
    /* Picks from the ready queue, which is not empty, without taking it off. It may open gaps, and
       returns NULL to be asked again. */
    pawl_waiter *(*choose)(pawl_executor *executor);
    void (*poll)(pawl_task *task);
#if PAWL_CHECKED
    /* The scheduler tells whose time runs from now on; null for nobody's. */
    void (*charge)(pawl_task *task);
#endif
} pawl_supervision;

/* Set a member, and then call pawl_supervise. */
extern pawl_supervision pawl_supervising;
void pawl_supervise(void);

/* Sees to the alarm and the loans of an executor whose gate is shut, and opens it if it can.
   Returns whether the first ready task may run. */
bool pawl_supervisor_attend(pawl_executor *executor);

/* Takes the chosen task off a ready queue that is not empty; or returns NULL, to be asked again. */
pawl_task *pawl_supervised_next(pawl_executor *executor);
void pawl_supervised_poll(pawl_task *task);
