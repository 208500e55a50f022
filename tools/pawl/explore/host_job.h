/* One run of firmware that is built for the explorer: a search or a replay. */
#pragma once

#include "../session.h"
#include "variables.h"

#include "../../../sim/explore/job.h"

/* What all jobs on one test have in common. */
typedef struct {
    const scenario *test;
    scenario played; /* The test, with the step that --until stands for. */
    const image *built;
    variables all;
    uint64_t work_limit;
    uint64_t until_us;
    int file;
    pawl_job *job;
} host_job;

host_job *host_job_new(const scenario *test, const image *built, uint64_t work_limit,
                       uint64_t until_us, GError **error);
void host_job_free(host_job *work);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(host_job, host_job_free)

/* Clears the news, and runs the order that is in the job. */
session *host_job_run(host_job *work, session_options options, session_listener *listener,
                      void *context, GError **error);
