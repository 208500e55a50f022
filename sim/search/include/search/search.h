/* The search, as the program around it sees it. What it searches is in subject.h. */
#pragma once

#include "job.h"

/* Exhausts or samples the schedules, shrinks a failure, and leaves all in the job. */
void search_run(search_job *work);

/* Runs the job's one schedule for the user to see, or else sets `misfit`. */
_Noreturn void search_replay(search_job *work);
