/* What a search that has found nothing may claim. */
#pragma once

#include "finding.h"
#include "job.h"

/* Sets its outcome, and adds a sentence for each bound that has left anything out. */
void bounds_judge(exploration *search, const prepared_job *work);
