/* Timers that call a function, once or periodically. The function runs as a task would, in an
   executor and at a priority, and cannot wait. pawl_run does not return while a timer is set.
   A timer must be static.

       static pawl_callback watchdog = {.function = bark};

       pawl_callback_after(&watchdog, pawl_ms(500));

   Setting and stopping are safe in handlers, and in the function itself. Either replaces what was
   set before; only a call that its executor has already begun still runs. */
#pragma once

#include <pawl/task.h>
#include <pawl/ticker.h>

PAWL_BEGIN_DECLS

typedef struct pawl_callback {
    /* Set these before its first use. */
    void (*function)(struct pawl_callback *callback);
    void *argument;
    pawl_secondary_executor *executor; /* Null for pawl_run's. */
    uint8_t priority;
    pawl_missed_ticks policy;

    bool is_set;
    pawl_ticker ticker; /* `last` is when it is due, and the period is 0 if it does not repeat. */
    /* Only an executor may touch its timers, so a second task passes each setting on. */
    pawl_task sleeper;
    pawl_task setter;
} pawl_callback;

void pawl_callback_at(pawl_callback *callback, pawl_instant time);
void pawl_callback_after(pawl_callback *callback, pawl_duration delay);
void pawl_callback_every(pawl_callback *callback, pawl_duration period);

/* Returns whether it was set. */
bool pawl_callback_stop(pawl_callback *callback);

PAWL_END_DECLS
