/* Picks, from all that happened in a replay, the little that explains it. */
#pragma once

#include "search/job.h"

#include <glib.h>

/* Whether the access, or the handler, is the user's code and not Pawl's. */
typedef bool story_filter_judge(const story_event *event, void *context);

/* With neither, it stands for something that is left out. */
typedef struct {
    const story_event *event;
    unsigned repeats; /* Of the lines before it, which are left out. */
    bool is_interruption;
} story_line;

/* The lines of the job's story that are worth telling, in order. */
/* `lacks_race` tells that there is an interruption, and no line shows what it has spoilt. */
GArray *story_filter_select(const search_job *job, uint64_t end_us, story_filter_judge *is_users,
                            void *context, bool *lacks_race);
