/* The random search. As in PCT (Burckhardt and others, 2010), a schedule has only a few
   interruptions, at stops drawn evenly from the whole run. So a bug that needs d of them among k
   stops is met with a chance near 1 / k^d, however many firings there are. */
#include "schedule.h"
#include "support/hash.h"
#include "workers.h"

enum { DEPTH_MOST_OFTEN = 3, BURST_STOPS = 8 };

static struct {
    uint64_t random;
    uint64_t stops;         /* An estimate, of those in a schedule that offer an interruption. */
    uint64_t interruptions; /* The most that a schedule has had. */
} sampler;

static uint64_t below(uint64_t limit)
{
    sampler.random += 0x9E3779B97F4A7C15U;
    return (uint64_t)((__uint128_t)hash_word(sampler.random) * limit >> 64);
}

/* Some schedules go deeper than any before, for bugs that need a queue filled first. */
static uint64_t draw_depth(void)
{
    const uint64_t depth = 1 + below(below(2) ? DEPTH_MOST_OFTEN : 2 * sampler.interruptions + 4);
    const uint64_t limit = search.job->order.interruptions;
    return depth < limit ? depth : limit;
}

static void sample_schedule(void)
{
    uint64_t owed = draw_depth();
    /* Past the estimate, so that the last stops get their share and the estimate can grow. */
    const uint64_t expected = sampler.stops + sampler.stops / 4 + 1;
    const bool bursts = !below(4);
    uint64_t stops = 0;
    uint64_t last_interruption = 0;

    search_job *job = search.job;
    search.rules.offers_lags = true;
    if (job_has_use_for_moments(search.job)) {
        search.rules.moment_parts = MOMENT_PARTS_MAX;
        job->progress.moments = MOMENT_PARTS_MAX - 1;
    }
    schedule_rewind();
    while (search_goes_on() && schedule_reach_choice()) {
        move_offer offer;
        subject_offer(&offer);
        uint64_t index = 0;
        if (offer.is_free) {
            index = below(offer.count);
        } else if (offer.count > 1) {
            const uint64_t left = expected > stops ? expected - stops : stops;
            const bool is_in_burst =
                bursts && last_interruption && stops - last_interruption < BURST_STOPS;
            stops++;
            if (below(is_in_burst && left > BURST_STOPS ? BURST_STOPS * owed / 2 : left) < owed) {
                index = 1 + below(offer.count - 1);
                last_interruption = stops;
                owed--;
            }
        }
        schedule_take(offered_move(&offer, (uint32_t)index), index && !offer.is_free);
    }
    /* An endless loop says nothing of the length of the other schedules. */
    if (stop_is_step(subject.stop) || subject.stop == STOP_END) {
        sampler.stops =
            stops > sampler.stops ? stops : sampler.stops - (sampler.stops - stops) / 16;
    }
    if (search.schedule.interruptions > sampler.interruptions) {
        sampler.interruptions = search.schedule.interruptions;
    }
}

static void sample_until_stopped(unsigned worker)
{
    const search_job *job = search.job;
    sampler.random = hash_add(hash_add(job->order.seed, job->order.shard), worker);
    while (search_goes_on()) {
        sample_schedule();
    }
}

void sample(void)
{
    search_job *job = search.job;
    job->progress.preemptions = search.rules.preemptions = search_most_preemptions();
    search.shared->followed_us = JOB_UNBOUNDED;
    workers_run((unsigned)job->order.workers, sample_until_stopped);
    search.rules.moment_parts = 0; /* Too many for shrinking to try. */
    job->progress.withheld = search.shared->omitted.withheld;
    schedule_note_horizon();
}
