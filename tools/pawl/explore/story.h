/* Tells a replay as a short story. */
#pragma once

#include "debuginfo/variables.h"
#include "finding.h"

#include "search/job.h"

/* Gives the finding its story. The replay has ended at `end_us`, or with its last event if
   that is later. */
void story_tell(const scenario *test, const search_job *job, const image *built,
                const variables *all, uint64_t end_us, finding *found);

/* What the story's last access touched, in words. */
char *story_last_subject(const search_job *job, const variables *all, variable_part *piece);

/* The user's function that holds the code, or null. */
char *story_function_name(const image *built, uint64_t code);
