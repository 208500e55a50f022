#include "workers.h"

#include "schedule.h"
#include "support/process.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* This process only waits, so that it sees at once if one is lost. The others then die with it. */
void workers_run(unsigned count, void (*work)(unsigned worker))
{
    if (count == 1) {
        work(0);
        return;
    }
    const uint64_t known_moves = search.job->progress.move_count;
    for (unsigned worker = 0; worker < count; worker++) {
        const pid_t process = fork();
        if (process < 0) {
            process_refuse("cannot start a worker; give fewer --jobs");
        }
        if (process == 0) {
            prctl(PR_SET_PDEATHSIG, SIGKILL);
            work(worker);
            _exit(0);
        }
    }
    for (unsigned worker = 0; worker < count; worker++) {
        int status;
        if (wait(&status) < 0 || status != 0) {
            process_refuse("a worker was lost, so the search is not complete");
        }
    }
    search.job->progress.was_shared |= search.job->progress.move_count != known_moves;
}
