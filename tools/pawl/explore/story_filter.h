/* Picks, from all that happened in a replay, the little that explains it. */
#pragma once

#include "search/job.h"

#include <glib.h>

/* Whether the access, or the handler, is the user's code and not Pawl's. */
typedef bool story_filter_judge(const story_event *event, void *context);

/* Entries of the job's story, in order, with a null where some are left out. */
GPtrArray *story_filter_select(const search_job *job, story_filter_judge *is_users, void *context);
