#include "schedule.h"
#include "support/hash.h"
#include "support/process.h"

#include <string.h>

enum { INDEX_SLOTS = 2 * JOB_FINDINGS_MAX };

/* Each worker's way to the job's findings, so that a triple met again costs no search. */
static job_finding *known[INDEX_SLOTS];

uint64_t findings_name_triple(const job_access triple[3])
{
    uint64_t name = 0;
    for (size_t i = 0; i < 3; i++) {
        name = hash_add(name, 2 * (triple[i].code - triple[0].code) + triple[i].is_write);
    }
    return name % JOB_ENDINGS + 1;
}

static bool is_about(const job_finding *finding, const job_access triple[3])
{
    return !memcmp(finding->triple, triple, sizeof finding->triple);
}

static job_finding *look_up(const job_access triple[3])
{
    search_job *job = search.job;
    for (size_t i = 0; i < job->progress.finding_count; i++) {
        if (is_about(&job->findings[i], triple)) {
            return &job->findings[i];
        }
    }
    return NULL;
}

/* As a replay counts them, which knows no horizon. */
static unsigned count_interruptions(void)
{
    return search.schedule.interruptions + subject.hastened;
}

static bool is_simpler(const move_list *schedule, const job_finding *finding)
{
    return count_interruptions() != finding->interruptions
               ? count_interruptions() < finding->interruptions
               : schedule->length < finding->move_count;
}

static void keep_schedule(job_finding *finding, const job_access triple[3])
{
    search_job *job = search.job;
    const move_list *schedule = &search.schedule;
    const bool is_new = !finding;
    if ((is_new && job->progress.finding_count == JOB_FINDINGS_MAX) ||
        job->progress.move_count + schedule->length > JOB_MOVES_MAX) {
        job->progress.overflowed = search.shared->must_end = true;
        return;
    }
    *(is_new ? &job->findings[job->progress.finding_count++] : finding) = (job_finding){
        .conditions = search.conditions,
        .first_move = job->progress.move_count,
        .move_count = schedule->length,
        .interruptions = count_interruptions(),
        .last_step = subject.step,
        .triple_step = triple[0].code ? subject.step : 0,
        .triple_name = triple[0].code ? findings_name_triple(triple) : 0,
        .triple = {triple[0], triple[1], triple[2]},
        .hung_task = triple[0].code ? 0 : subject.hung_task,
    };
    for (size_t i = 0; i < schedule->length; i++) {
        job->moves[job->progress.move_count++] = schedule->moves[i];
    }
}

void findings_add_triple(const job_access triple[3])
{
    job_finding **shortcut = &known[(findings_name_triple(triple) + triple[0].code) % INDEX_SLOTS];
    if (*shortcut && is_about(*shortcut, triple) && !is_simpler(&search.schedule, *shortcut)) {
        return;
    }
    process_lock(&search.shared->lock);
    *shortcut = look_up(triple);
    if (!*shortcut || is_simpler(&search.schedule, *shortcut)) {
        keep_schedule(*shortcut, triple);
    }
    process_unlock(&search.shared->lock);
}

/* The failure is filed as the finding with no accesses. */
static const job_access no_triple[3];

void findings_add_failure(void)
{
    const job_finding *known_failure = findings_failure();
    const bool is_news = !known_failure || count_interruptions() < known_failure->interruptions;
    findings_add_triple(no_triple);
    if (is_news && !search.job->order.atomicity) {
        search.shared->must_end = true;
    }
}

const job_finding *findings_failure(void)
{
    return look_up(no_triple);
}
