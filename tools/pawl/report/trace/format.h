/* Between a trace and the formats that it can be written in. */
#pragma once

#include "report/lanes.h"
#include "trace.h"

typedef struct {
    const char *suffix;

    /* Returns false and sets errno if it cannot begin. */
    bool (*begin)(trace *recorder);

    /* An EVENT or a STEP_BEGUN. */
    void (*event)(trace *recorder, const session *run, const lane *at, const pawl_message *message);

    /* From now on `next` spends the time in place of `recorder->busy`. Either may be null. */
    void (*hand_over)(trace *recorder, const lane *next);

    /* Returns false and sets errno if something was lost on the way. */
    bool (*end)(trace *recorder);

    void (*free_state)(void *state);
} trace_format;

struct trace {
    const trace_format *format;
    void *state; /* The format's own. */
    char *path;
    FILE *file;
    lanes sorted;
    uint64_t time_us; /* It never goes back, though on a device a step may begin in the past. */
    const lane *busy;
};

extern const trace_format trace_vcd, trace_chrome;
