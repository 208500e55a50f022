/* What happened lately, in checked builds. Failure reports, timelines and scenario steps all feed
   on these events. */
#pragma once

#include <pawl/harness/event.h>
#include <pawl/port/port.h>
#include <pawl/task.h>

PAWL_BEGIN_DECLS

enum { PAWL_TRACE_LENGTH = 64 };

typedef struct {
    size_t count;            /* Of all events so far; it may wrap. */
    uint32_t observed_kinds; /* A bit for each kind that goes to the observer. */
    void (*observer)(const pawl_event *event);
    pawl_event latest[PAWL_TRACE_LENGTH];
} pawl_trace_log;

extern pawl_trace_log pawl_trace;

/* Every task and thread that has ever been started, by `next_spawned`. */
extern pawl_task *pawl_first_spawned;

/* Call it masked. */
static inline void pawl_trace_append(pawl_event_kind kind, uint64_t about, uint32_t value)
{
    if (PAWL_CHECKED) {
        pawl_event *event = &pawl_trace.latest[pawl_trace.count++ % PAWL_TRACE_LENGTH];
        *event = (pawl_event){pawl_port_now().us, about, kind, value};
        if (PAWL_UNLIKELY(pawl_trace.observed_kinds & 1U << kind)) {
            pawl_trace.observer(event);
        }
    }
}

/* A port may put a call of its own around that. */
#ifndef pawl_trace_record
#define pawl_trace_record pawl_trace_append
#endif

/* Tells a search of a pawl_wait_ending. Only the ports that can be searched define it. */
#ifndef pawl_trace_ending
#define pawl_trace_ending(task, how) ((void)0)
#endif

static inline const pawl_task *pawl_event_task(const pawl_event *event)
{
    return (const pawl_task *)(uintptr_t)event->subject;
}

PAWL_END_DECLS
