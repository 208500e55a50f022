/* A run's results for machines. They hold no wall time, so the same inputs give the same bytes. */
#pragma once

#include "result.h"

#include <jansson.h>

typedef struct {
    const char *target;
    GPtrArray *results;
    unsigned counts[RESULT_SKIPPED + 1]; /* By status. */
} summary;

void report_json(const summary *all, FILE *file);
void report_junit(const summary *all, FILE *file);

/* One of a report's `tests`. */
json_t *report_json_test(const result *outcome);

/* For an error that came before any test. */
void report_json_error(const GError *error, FILE *file);

/* Any bytes as valid text. Null stays null, and leaves its key out. A length of -1 means all. */
json_t *report_json_text(const char *bytes, gssize length);

/* Both take the object. The second writes one line, and flushes for a reader that waits. */
void report_json_write(json_t *object, FILE *file);
void report_json_line(json_t *object, FILE *file);
