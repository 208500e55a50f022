/* The outcome of one test, in words. Every kind of report is made from this. */
#pragma once

#include "measures.h"

enum { RESULT_SERIAL_MAX = 64 << 10 };

/* The kind of failure of a search that ended early and found nothing. */
#define RESULT_KIND_STOPPED "stopped"

typedef enum { RESULT_PASSED, RESULT_FAILED, RESULT_ERROR, RESULT_SKIPPED } result_status;

typedef struct {
    const scenario *test;
    const char *target; /* Null unless its `targets` have chosen another than the run's. */
    result_status status;
    uint64_t time_us;
    GString *serial; /* Its last RESULT_SERIAL_MAX bytes. */
    uint64_t serial_size;
    GArray *measures;   /* Of `measure`; empty unless the scenario has limits. */
    char *measured_on;  /* The target that they are from, or null. */
    char *search;       /* How far it went, if the test asks for a search; else null. */
    GPtrArray *caveats; /* What a pass does not cover, in sentences; null if there is nothing. */

    /* Unless it passed: */
    const char *kind; /* "step", "assert", "crash" and so on */
    char *file;       /* May be null. */
    unsigned line;
    char *message;  /* The cause. */
    char *expected; /* Of a step; else null. */
    char *seen;
    bool is_late; /* A pin did not change by the time that a step allows. */
    char *report; /* All that is known, on many lines. */
} result;

/* It judges the limits only if this target measures; see metering.h. */
result *result_of_session(const session *run);
result *result_of_error(const scenario *test, const GError *error);
result *result_of_skip(const scenario *test); /* Its `message` says why. */
void result_add_caveat(result *outcome, const char *sentence);
bool result_is_stopped(const result *outcome);
void result_free(result *outcome);
