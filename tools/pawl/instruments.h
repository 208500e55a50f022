/* --sanitize and --coverage: other ways to build firmware for the simulator. */
#pragma once

#include "scenario.h"
#include "target.h"

typedef struct {
    gboolean sanitizes;
    char *coverage_folder; /* Or null. */
} instruments;

/* Like target_load. With coverage, it also drops the counts of earlier runs. */
target *instruments_load_target(const instruments *wanted, const char *name, GError **error);

/* Gives an error to each test whose image is already built, as it would pass unchecked. Warns of
   each that is searched, which the explorer builds in its own way. */
void instruments_vet(const instruments *wanted, const GPtrArray *tests);
