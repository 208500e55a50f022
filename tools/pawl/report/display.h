/* What a person sees while tests run: output on standard output, and progress on standard error. */
#pragma once

#include "report/trace/trace.h"
#include "reports.h"
#include "timeline.h"

typedef struct {
    bool quiet; /* Standard output belongs to --json. */
    bool shows_timeline;
    trace *recorder; /* If set, it hears all that the display does. */
    unsigned test_count;
    unsigned test_number;
    timeline story;
    unsigned shown_line; /* Of the step last shown in the timeline. */
    bool mid_line;       /* Plain firmware's output did not end in a newline. */
    bool progress_shown;
    int64_t next_progress_us;
} display;

display display_new(bool quiet, bool shows_timeline, unsigned test_count);
void display_clear(display *screen);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(display, display_clear)

session_listener display_message;

/* Says where the test has got to, if it is time to. */
void display_progress(display *screen, const scenario *test, const char *status);
void display_time(display *screen, const scenario *test, uint64_t time_us);

/* Ends the test's own output. */
void display_finish(display *screen);

const char *display_label(result_status status);
void display_result(display *screen, const result *outcome);
void display_summary(const display *screen, const summary *all);
