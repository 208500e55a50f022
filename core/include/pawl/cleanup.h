/* Code that must run however a body is left: by its end, by `return`, by an abort or by a timeout.

       pawl_gpio_write(self->select, false);
       pawl_defer(&self->deselect, raise_select, self);
       PAWL_AWAIT(transfer);

   Cleanups and the release of mutexes run in the reverse of the order in which they were set up, in
   the task's executor, unmasked. A cleanup cannot wait. */
#pragma once

#include <pawl/driver/guard.h>

PAWL_BEGIN_DECLS

/* It belongs in the frame of the body that uses it. */
typedef struct {
    pawl_guard guard;
    void (*action)(void *argument);
    void *argument;
    pawl_task *task; /* Null unless it is pending. */
    const void *frame;
} pawl_cleanup;

/* In a body: calls `action(argument)` when this body is left. */
#define pawl_defer(cleanup, action, argument)                                                      \
    pawl_cleanup_add(cleanup, pawl_self, pawl_label, action, argument)

/* These end a pending cleanup early, with or without its action. Only its task may call them. */
void pawl_cleanup_run(pawl_cleanup *cleanup);
void pawl_cleanup_dismiss(pawl_cleanup *cleanup);

void pawl_cleanup_add(pawl_cleanup *cleanup, pawl_task *task, const void *frame,
                      void (*action)(void *argument), void *argument);

PAWL_END_DECLS
