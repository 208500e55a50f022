/* Tells what a finding rests on, and which option rules that out. */
#pragma once

#include "finding.h"
#include "job.h"

/* The job has just replayed the finding. */
void hints_add(finding *found, const prepared_job *work);
