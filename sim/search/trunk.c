/* Divides a pass. Shards and workers all follow the plainest schedule, the trunk, and divide its
   branches. Workers take whichever are still free. Shards cannot agree on where the stops are, as
   each learns only from its own schedules; so they divide the steps, and a stop serves all since
   the one before.

   A branch at an early choice would be too large a part. So the trunk forks at the first few. */
#include "pass.h"
#include "support/hash.h"
#include "traps.h"

enum { SHARD_STEPS = 16, TRUNKS_MAX = 32 };

typedef struct {
    uint64_t landmarks;     /* Waits so far. */
    uint64_t landmark_step; /* Counting from the last of them, since spins vary in length. */
    uint64_t served_step;
    uint64_t number, count; /* Which trunk it is, of those that the forks so far have made. */
    uint64_t dealt;         /* Branches at choices so far. */
} trunk;

static bool serves_own_steps(const trunk *place)
{
    const search_job *job = search.job;
    const uint64_t first = (place->served_step + 1 - place->landmark_step) / SHARD_STEPS;
    const uint64_t last = (subject.step - place->landmark_step) / SHARD_STEPS;
    const uint64_t shards = job->order.shards;
    return (job->order.shard + shards - (first + place->landmarks) % shards) % shards <=
           last - first;
}

static void branch_from_trunk(const move_offer *offer, const trunk *place)
{
    const search_job *job = search.job;
    if (pass.is_sharded && !offer->is_choice && !serves_own_steps(place)) {
        return;
    }
    const uint64_t stride = pass.is_sharded && offer->is_choice ? job->order.shards : 1;
    const uint64_t first = 1 + (job->order.shard + place->number + place->dealt) % stride;
    /* An unreduced search merges nothing, not even two places on a trunk. */
    const uint64_t here =
        job->order.unreduced ? hash_add_two(0, subject.step, place->number) : subject_digest();
    for (uint64_t i = first; i < offer->count && pass_goes_on(); i += stride) {
        if (!seen_visit((seen_state){.digest = hash_add(here, i)})) {
            pass_branch(offer, (uint32_t)i, (uint32_t)i + 1, NULL, 0);
        }
    }
}

static void follow_trunk(trunk place);

static void fork_trunk(const move_offer *offer, trunk *place)
{
    const size_t length = search.schedule.length;
    const uint64_t count_before = place->count;
    place->count *= offer->count;
    subject_save();
    for (uint32_t i = 1; i < offer->count && pass_goes_on(); i++) {
        trunk other = *place;
        other.number += i * count_before;
        search.rules.point_filter = ALL_POINTS;
        schedule_take(offered_move(offer, i), false);
        follow_trunk(other);
        subject_restore();
        search.schedule.length = length;
    }
    subject_pop();
    search.rules.point_filter = ALL_POINTS;
}

static void follow_trunk(trunk place)
{
    lap circle = {0};
    undisturbed_run run = pass_new_run(NULL);
    for (move_offer offer; pass_reach_offer(&run, &offer);) {
        /* The plainest choices lead round in a circle, which others may well leave. */
        if (offer.is_choice && lap_closes(&circle, subject_digest())) {
            pass_follow();
            return;
        }
        if (offer.is_choice && place.count * offer.count <= TRUNKS_MAX) {
            fork_trunk(&offer, &place);
        } else if (pass_can_afford(&offer, 0)) {
            pass_scout_if_long(&run);
            branch_from_trunk(&offer, &place);
            place.dealt += offer.is_choice ? offer.count - 1 : 0;
        }
        if (!offer.is_choice) {
            place.served_step = subject.step;
        }
        if (subject.stop == STOP_IDLE) {
            place.landmarks++;
            place.landmark_step = place.served_step;
        }
        schedule_take(offered_move(&offer, 0), false);
    }
}

void pass_follow_part(void)
{
    follow_trunk((trunk){.served_step = subject.step - 1, .count = 1});
}
