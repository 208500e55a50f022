#include "search/search.h"

#include "schedule.h"

void search_run(search_job *work)
{
    const uint64_t start_us = search_clock_us();
    if (work->order.atomicity) {
        subject_watch_atomicity(findings_add_triple);
    }
    schedule_start(work);
    search.deadline_us = start_us + work->order.time_us;
    if (work->order.mode == JOB_SAMPLE) {
        sample();
    } else {
        exhaust();
    }
    if (findings_failure()) {
        shrink();
    }
    work->progress.has_ended = true;
    work->progress.elapsed_us = search_clock_us() - start_us;
}
