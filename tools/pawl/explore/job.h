/* One run of the machine with a job: a search or a replay. */
#pragma once

#include "debuginfo/variables.h"
#include "session/session.h"

#include "search/job.h"

/* What all jobs on one test have in common. */
typedef struct {
    const scenario *test;
    scenario played; /* The test, with the step that --until stands for. */
    const image *built;
    variables all; /* Read once they are needed. */
    uint64_t work_limit;
    uint64_t until_us;
    int file;
    search_job *job;
} prepared_job;

prepared_job *prepared_job_new(const scenario *test, const image *built, uint64_t work_limit,
                               uint64_t until_us, GError **error);
void prepared_job_free(prepared_job *work);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(prepared_job, prepared_job_free)

/* Clears the progress, and runs the order that is in the job. */
session *prepared_job_run(prepared_job *work, session_options options, session_listener *listener,
                          void *context, GError **error);
