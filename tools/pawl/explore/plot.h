/* Picks, from all that happened in a replay, the little that explains it. */
#pragma once

#include "../../../sim/explore/job.h"

#include <glib.h>

/* Whether the access is made by the user's code, and not by Pawl's. */
typedef bool plot_judge(const pawl_told *told, void *context);

/* Entries of the job's story, in order, with a null where some are left out. */
GPtrArray *plot_select(const pawl_job *job, plot_judge *is_users, void *context);
