/* The machine's end of the link to `pawl`, in place of the player's own. Only a run that the user
   is to see is live. In all others the player is answered from the job, and heard by nobody. */
#pragma once

#include <pawl/harness/protocol.h>

bool link_is_live(void);
void link_go_live(void);
void link_fall_silent(void);

/* A trial is taken back, so it is silent even within a live run. */
void link_set_trial(bool is_trial);
bool link_is_trial(void);

/* Keeps output, which the player may recall and so is state. */
void link_keep_output(const char *bytes, size_t size);

/* Now and then tells the client that the process is alive. */
void link_keep_alive(void);

/* Both end the process; the first with a verdict that has no post-mortem. */
_Noreturn void link_conclude(pawl_verdict outcome, const char *text);
_Noreturn void link_end_process(void);
