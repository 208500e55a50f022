/* Divides a pass. Shards and workers all follow the plainest schedule, the trunk, and divide its
   branches. Workers take whichever are still free. Shards cannot agree on where the stops are, as
   each learns only from its own schedules; so they divide the steps, and a stop serves all since
   the one before.

   A branch at an early choice would be too large a part. So the trunk forks at the first few. */
#include "pass.h"
#include "traps.h"

enum { SHARD_STEPS = 8, TRUNKS_MAX = 32 };

typedef struct {
    uint64_t landmarks;     /* Waits so far. */
    uint64_t landmark_step; /* Counting from the last of them, since spins vary in length. */
    uint64_t served_step;
    uint64_t number, count; /* Which trunk it is, of those that the forks so far have made. */
    uint64_t dealt;         /* Branches at choices so far. */
} trunk;

static bool serves_own_steps(const trunk *place)
{
    const pawl_job *job = pawl_job_in_hand;
    const uint64_t first = (place->served_step + 1 - place->landmark_step) / SHARD_STEPS;
    const uint64_t last = (pawl_machine.course.steps - place->landmark_step) / SHARD_STEPS;
    const uint64_t shards = job->order.shards;
    return (job->order.shard + shards - (first + place->landmarks) % shards) % shards <=
           last - first;
}

static void branch_from_trunk(const pawl_offer *offer, const trunk *place)
{
    const pawl_job *job = pawl_job_in_hand;
    if (pawl_pass.is_sharded && !offer->is_choice && !serves_own_steps(place)) {
        return;
    }
    const uint64_t stride = pawl_pass.is_sharded && offer->is_choice ? job->order.shards : 1;
    const uint64_t first = 1 + (job->order.shard + place->number + place->dealt) % stride;
    /* An unreduced search merges nothing, not even two places on a trunk. */
    const uint64_t here = job->order.unreduced
                              ? pawl_digest_two(0, pawl_machine.course.steps, place->number)
                              : pawl_machine_digest();
    for (uint64_t i = first; i < offer->count && pawl_pass_goes_on(); i += stride) {
        if (!pawl_seen_visit((pawl_seen_state){.digest = pawl_digest(here, i)})) {
            pawl_pass_branch(offer, (uint32_t)i, (uint32_t)i + 1, NULL, 0);
        }
    }
}

static void follow_trunk(trunk place);

static void fork_trunk(const pawl_offer *offer, trunk *place)
{
    const size_t length = pawl_search.schedule.length;
    const uint64_t count_before = place->count;
    place->count *= offer->count;
    pawl_snapshot here;
    pawl_machine_save(&here);
    for (uint32_t i = 1; i < offer->count && pawl_pass_goes_on(); i++) {
        trunk other = *place;
        other.number += i * count_before;
        pawl_machine.quiet_until = 0;
        pawl_search_take(pawl_offered(offer, i), false);
        follow_trunk(other);
        pawl_machine_restore(&here);
        pawl_search.schedule.length = length;
    }
    pawl_machine_drop(&here);
    pawl_machine.quiet_until = 0;
}

static void follow_trunk(trunk place)
{
    pawl_lap lap = {0};
    pawl_stretch run = pawl_pass_new_stretch(NULL);
    for (pawl_offer offer; pawl_pass_reach_offer(&run, &offer);) {
        /* The plainest choices lead round in a circle, which others may well leave. */
        if (offer.is_choice && pawl_lap_closes(&lap, pawl_machine_digest())) {
            pawl_pass_follow();
            return;
        }
        if (offer.is_choice && place.count * offer.count <= TRUNKS_MAX) {
            fork_trunk(&offer, &place);
        } else if (pawl_pass_can_afford(&offer, 0)) {
            pawl_pass_scout_if_long(&run);
            branch_from_trunk(&offer, &place);
            place.dealt += offer.is_choice ? offer.count - 1 : 0;
        }
        if (!offer.is_choice) {
            place.served_step = pawl_machine.course.steps;
        }
        if (pawl_machine.stop == PAWL_STOP_IDLE) {
            place.landmarks++;
            place.landmark_step = place.served_step;
        }
        pawl_search_take(pawl_offered(&offer, 0), false);
    }
}

void pawl_pass_follow_part(void)
{
    follow_trunk((trunk){.served_step = pawl_machine.course.steps - 1, .count = 1});
}
