/* A scenario's `limits`. */
#pragma once

#include "scenario.h"

typedef struct {
    pawl_measure_kind kind;
    const char *task; /* Of a latency; null for all. */
    uint64_t most;
    unsigned line;
} limit_entry;

/* By kind; they are also the keys in a scenario. */
extern const char *const measure_names[];

extern const value_type limits_type;

void limits_read(scenario *test, document *doc, node *limits);
