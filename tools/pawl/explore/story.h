/* Tells a replay as a short story. */
#pragma once

#include "debuginfo/variables.h"
#include "scenario/scenario.h"

#include "search/job.h"

/* Appends its sentences. */
void story_tell(const scenario *test, const search_job *job, const image *built,
                const variables *all, GPtrArray *sentences);

/* What the story's last access touched, in words. */
char *story_last_subject(const search_job *job, const variables *all, variable_part *piece);

/* The user's function that holds the code, or null. */
char *story_function_name(const image *built, uint64_t code);
