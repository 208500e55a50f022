/* --sanitize and --coverage: other ways to build firmware for the simulator. */
#pragma once

#include "scenario/scenario.h"
#include "target/target.h"

typedef struct {
    gboolean sanitizes;
    char *coverage_folder; /* Or null. */
    bool is_release;
} instruments;

target *instruments_load_target(const instruments *wanted, const char *name, GError **error);

/* Gives an error to each test whose image is already built, as it would pass unchecked. */
void instruments_vet(const instruments *wanted, const GPtrArray *tests);

/* With coverage, drops the counts of earlier runs, unless no test can run. */
bool instruments_forget_counts(const target *chip, const GPtrArray *tests, GError **error);
