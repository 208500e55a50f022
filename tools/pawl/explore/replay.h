/* Replays, and what their tokens hold. */
#pragma once

#include "explorer.h"
#include "job.h"

/* Replays a finding of a search in a new process, to tell it and to make its token. */
finding *replay_confirm(prepared_job *work, job_finding found, const move *moves, GError **error);

/* An error means bad set-up, or a token that does not fit. */
finding *replay_token(const scenario *test, const image *built, const token *word,
                      const replay_order *order, GError **error);

/* Where the access is in the user's source. The caller frees the file. */
finding_access replay_place(const image *built, job_access access);
