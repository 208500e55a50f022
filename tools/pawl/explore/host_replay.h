/* Replays on the host, and what its tokens hold. */
#pragma once

#include "explorer.h"
#include "host_job.h"

/* Replays a finding of a search in a new process, to tell it and to make its token. */
finding *host_confirm(host_job *work, pawl_job_finding found, const pawl_move *moves,
                      GError **error);

finding *host_replay(const scenario *test, const image *built, const token *word,
                     const replay_order *order, GError **error);

/* Where the access is in the user's source. The caller frees the file. */
finding_access host_access(const image *built, pawl_job_access access);
