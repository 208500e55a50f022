/* A scenario's `limits`, and what a target that counts instructions measured against them. */
#pragma once

#include "session.h"

typedef struct {
    pawl_measure_kind kind;
    const char *task; /* Of a latency; null for all. */
    uint64_t most;
    unsigned line;
} bound;

typedef struct {
    pawl_measure_kind kind;
    char *task;  /* Of a latency. */
    char *place; /* Where a masked stretch ended, if that is known. */
    uint64_t value;
} measure;

/* By kind; they are also the keys in a scenario. */
extern const char *const measure_names[];

void bounds_read(scenario *test, document *doc, node *limits);

GArray *measures_new(void);
GArray *measures_of(const session *run);

/* A line for each measure. */
void measures_append(GString *text, const GArray *measures);

/* The first limit that is not met, or NULL. Without measures there is nothing to judge. */
const bound *bounds_judge(const scenario *test, const GArray *measures, char **expected,
                          char **seen);
