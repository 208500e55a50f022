/* Puts the findings of --atomicity in the order in which they are worth reading. */
#pragma once

#include "debuginfo/image.h"

#include "search/job.h"

typedef struct {
    job_finding found;
    unsigned rank;        /* The least comes first. A failure has 0. */
    const char *harmless; /* The kind of harmless code that it looks like, or null. */
} ranked_finding;

/* Returns so many, sorted. */
ranked_finding *triples_rank(const image *built, const job_finding *findings, size_t count);
