#include "workers.h"

#include "link.h"
#include "machine.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* This process only waits, so that it sees at once if one is lost. The others then die with it. */
void pawl_workers_run(unsigned count, void (*work)(unsigned worker))
{
    if (count == 1) {
        work(0);
        return;
    }
    pawl_job_in_hand->news.was_shared = true;
    for (unsigned worker = 0; worker < count; worker++) {
        const pid_t process = fork();
        if (process < 0) {
            pawl_host_refuse("cannot start a worker; give fewer --jobs");
        }
        if (process == 0) {
            prctl(PR_SET_PDEATHSIG, SIGKILL);
            pawl_sim_watchdog_start();
            work(worker);
            pawl_sim_end_process(0);
        }
    }
    for (unsigned worker = 0; worker < count; worker++) {
        int status;
        if (wait(&status) < 0 || status != 0) {
            pawl_host_refuse("a worker was lost, so the search is not complete");
        }
    }
}
