#include "atomicity.h"
#include "search.h"

#include <string.h>

enum { INDEX_SLOTS = 2 * PAWL_JOB_FINDINGS_MAX };

/* Each worker's way to the job's findings, so that a triple met again costs no search. */
static pawl_job_finding *known[INDEX_SLOTS];

static bool is_about(const pawl_job_finding *finding, const pawl_job_access triple[3])
{
    return !memcmp(finding->triple, triple, sizeof finding->triple);
}

static pawl_job_finding *look_up(const pawl_job_access triple[3])
{
    pawl_job *job = pawl_job_in_hand;
    for (size_t i = 0; i < job->news.finding_count; i++) {
        if (is_about(&job->findings[i], triple)) {
            return &job->findings[i];
        }
    }
    return NULL;
}

static bool is_simpler(const pawl_schedule *schedule, const pawl_job_finding *finding)
{
    return schedule->interruptions != finding->interruptions
               ? schedule->interruptions < finding->interruptions
               : schedule->length < finding->move_count;
}

static void keep_schedule(pawl_job_finding *finding, const pawl_job_access triple[3])
{
    pawl_job *job = pawl_job_in_hand;
    const pawl_schedule *schedule = &pawl_search.schedule;
    const bool is_new = !finding;
    if ((is_new && job->news.finding_count == PAWL_JOB_FINDINGS_MAX) ||
        job->news.move_count + schedule->length > PAWL_JOB_MOVES_MAX) {
        job->news.overflowed = pawl_search.news->must_end = true;
        return;
    }
    *(is_new ? &job->findings[job->news.finding_count++] : finding) = (pawl_job_finding){
        .first_move = job->news.move_count,
        .move_count = schedule->length,
        .interruptions = schedule->interruptions,
        .last_step = pawl_machine.course.steps,
        .triple_step = triple[0].code ? pawl_machine.course.steps : 0,
        .triple_name = triple[0].code ? pawl_atomicity_name(triple) : 0,
        .triple = {triple[0], triple[1], triple[2]},
    };
    for (size_t i = 0; i < schedule->length; i++) {
        job->moves[job->news.move_count++] = schedule->moves[i];
    }
}

void pawl_findings_add_triple(const pawl_job_access triple[3])
{
    pawl_job_finding **shortcut =
        &known[(pawl_atomicity_name(triple) + triple[0].code) % INDEX_SLOTS];
    if (*shortcut && is_about(*shortcut, triple) && !is_simpler(&pawl_search.schedule, *shortcut)) {
        return;
    }
    pawl_host_lock(&pawl_search.news->lock);
    *shortcut = look_up(triple);
    if (!*shortcut || is_simpler(&pawl_search.schedule, *shortcut)) {
        keep_schedule(*shortcut, triple);
    }
    pawl_host_unlock(&pawl_search.news->lock);
}

/* The failure is filed as the finding with no accesses. */
static const pawl_job_access no_triple[3];

void pawl_findings_add_failure(void)
{
    pawl_findings_add_triple(no_triple);
    if (!pawl_job_in_hand->order.atomicity) {
        pawl_search.news->must_end = true;
    }
}

const pawl_job_finding *pawl_findings_failure(void)
{
    return look_up(no_triple);
}
