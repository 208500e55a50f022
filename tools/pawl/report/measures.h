/* What a target that counts instructions has measured, against a scenario's `limits`. */
#pragma once

#include "scenario/limit.h"
#include "session/session.h"

typedef struct {
    pawl_measure_kind kind;
    char *task;  /* Of a latency. */
    char *place; /* Where a masked stretch ended, if that is known. */
    uint64_t value;
} measure;

GArray *measures_new(void);
GArray *measures_of(const session *run);

/* A line for each measure. */
void measures_append(GString *text, const GArray *measures);

/* The first limit that is not met, or NULL. Without measures there is nothing to judge. */
const limit_entry *measures_judge(const scenario *test, const GArray *measures, char **expected,
                                  char **seen);
