/* What a search has exercised. */
#pragma once

#include "finding.h"
#include "job.h"

/* Lists the handlers with what they have preempted, and the waits that end only sometimes. */
void coverage_tell(exploration *search, const prepared_job *work);

/* Fails, with the cause, if a search has passed without testing what it was meant to. */
bool coverage_is_real(const prepared_job *work, GError **error);
