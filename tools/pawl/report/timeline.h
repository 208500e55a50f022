/* Events as lines of text, for --timeline and for a failure's last events. */
#pragma once

#include "session/session.h"

typedef struct {
    GString *lines;  /* The caller takes what it wants from here. */
    GString *serial; /* Output that has not reached the end of its line. */
    uint64_t serial_time_us;
    const part *speaker; /* At the far end of that line; null for the console. */
    bool is_from_part;
    bool is_in_reset; /* Every pin falls then, which is no news and no press of a button. */
} timeline;

timeline timeline_new(void);
void timeline_clear(timeline *story);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(timeline, timeline_clear)

void timeline_add_event(timeline *story, const session *run, const pawl_message *event);
void timeline_add_line(timeline *story, uint64_t time_us, const char *lane, const char *text);
void timeline_finish(timeline *story);

/* "pin 25 (led)" */
char *timeline_pin_name(const scenario *test, uint64_t pin);

/* "worker#2" */
char *timeline_task_name(pawl_text name, uint64_t instance);

/* "task worker#2" or "thread logger", of a TASK message. */
char *timeline_task_title(const pawl_message *task);
