/* The state that a failed run left, as sections of its report. */
#pragma once

#include "session/session.h"

/* The user's functions that the firmware was in, from the innermost on. */
GArray *post_mortem_backtrace(const session *run);

/* The same for the culprit, if that is a thread of a foreign image's and is switched out. */
GArray *post_mortem_culprits_backtrace(const session *run);

/* The fault's site (0) or the one that it conflicts with (1), or NULL. */
const pawl_message *post_mortem_site(const session *run, unsigned index);

/* The task or thread whose code met the fault (0), or the thread that ran that task (1);
   or NULL. */
const pawl_message *post_mortem_culprit(const session *run, unsigned index);

/* A task that cannot run, as no thread serves its executor; or NULL. */
const pawl_message *post_mortem_unserved(const session *run);

void post_mortem_append(GString *report, const session *run, const GArray *backtrace);

/* What stands before the code of a CALL, with its indent. */
char *post_mortem_call_role(const pawl_call_place *call);

/* Whether frames from image_locate_all come to an executor before any code of the user's. What
   lies beyond that, such as main's call of pawl_run, explains nothing. */
bool post_mortem_is_in_executor(const GArray *all_frames);
