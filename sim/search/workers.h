#pragma once

/* Runs `work` in so many processes, of which this is number 0, and waits for all. They have in
   common only the job and what is reserved as shared. */
void workers_run(unsigned count, void (*work)(unsigned worker));
