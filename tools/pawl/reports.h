/* A run's results for machines. They hold no wall time, so the same inputs give the same bytes. */
#pragma once

#include "result.h"

typedef struct {
    const char *target;
    GPtrArray *results;
    unsigned counts[RESULT_ERROR + 1]; /* By status. */
} summary;

void report_json(const summary *all, FILE *file);
void report_junit(const summary *all, FILE *file);

/* For an error that came before any test. */
void report_json_error(const GError *error, FILE *file);
