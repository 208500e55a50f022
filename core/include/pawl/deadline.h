/* Earliest deadline first, among the ready tasks of one priority. A task with no deadline comes
   after those with one. Choosing takes time in proportion to those tasks, but masks for one at a
   time.

   The order holds from the first deadline that is set, and firmware that sets none pays nothing. */
#pragma once

#include <pawl/driver/guard.h>
#include <pawl/time.h>

PAWL_BEGIN_DECLS

/* It belongs in the frame of the body that uses it, and lapses when that body is left. */
typedef struct {
    pawl_guard guard;
    pawl_instant time;
    const void *frame; /* Null unless it is set. */
} pawl_deadline;

/* In a body: sets or moves the task's deadline, which counts whenever the task is next ready. */
#define pawl_set_deadline(deadline, time) pawl_deadline_set(deadline, pawl_self, pawl_label, time)

void pawl_deadline_set(pawl_deadline *deadline, pawl_task *task, const void *frame,
                       pawl_instant time);

PAWL_END_DECLS
